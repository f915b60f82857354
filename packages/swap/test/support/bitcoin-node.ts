// Runs btcd and litecoind in regtest, on loopback, without peers, wallets or indexes.

import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import { missing } from '../../../../test/support/missing.js';
import { endpointOf } from '../../src/chains/bitcoin/http.js';
import { Rpc } from '../../src/chains/bitcoin/node-rpc.js';

export const credentials = { user: 'quorate', password: 'regtest-only' };
const { user, password } = credentials;

/** Unlike `-rpcpassword`, this leaves the cookie file in use. */
export const loginFor = (name) =>
  `-rpcauth=${name}:salt$${createHmac('sha256', 'salt').update(password).digest('hex')}`;

const ARGUMENTS = {
  btcd: (folder, port) => [
    ...['--regtest', `--datadir=${folder}`, `--logdir=${folder}`, '--debuglevel=error'],
    ...['--nolisten', '--nodnsseed', '--notls', '--nocfilters', '--rejectnonstd'],
    ...[`--rpclisten=127.0.0.1:${port}`, `--rpcuser=${user}`, `--rpcpass=${password}`],
    '--rpcmaxclients=500',
  ],
  litecoind: (folder, port) => [
    ...['-regtest', `-datadir=${folder}`, '-disablewallet', '-printtoconsole=0', '-nodebuglogfile'],
    ...['-listen=0', '-connect=0', '-dnsseed=0', '-dns=0', '-discover=0', '-upnp=0'],
    ...['-listenonion=0', '-networkactive=0', '-rpcbind=127.0.0.1', '-rpcallowip=127.0.0.1'],
    ...[`-rpcport=${port}`, loginFor(user), '-rpcworkqueue=500'],
    ...['-acceptnonstdtxn=0', '-mempoolreplacement=1', '-vbparams=mweb:-2:0'],
    // Regtest checks the whole block index after each block unless told not to.
    ...['-checkblockindex=0', '-checkmempool=0', '-maxsigcachesize=1', '-par=1'],
  ],
};

export function findProgram(name, remedy) {
  const tools = resolve(import.meta.dirname, '../../../../.tools/bin');
  const folders = [tools, ...(process.env.PATH ?? '').split(delimiter)];
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  return found ?? missing(`swap tests need ${name}; ${remedy}`);
}

/** Serves `handle(request, body)`, which gives `{ status, headers, body }`, on a free loopback port. */
export async function serve(handle) {
  const server = createServer(async (request, response) => {
    try {
      let text = '';
      for await (const chunk of request) text += chunk;
      const { status = 200, headers, body } = await handle(request, text);
      response.writeHead(status, headers).end(body);
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  async function close() {
    const closed = new Promise((done) => server.close(done));
    server.closeAllConnections();
    await closed;
  }
  return { port, url: `http://127.0.0.1:${port}`, close };
}

/** Every call of a test passes through here, and `fetch` takes several times as long. */
class DirectRpc extends Rpc {
  constructor(private readonly url) {
    super(endpointOf(url));
  }

  override async batch(calls) {
    const asked = calls.map(([method, ...params], id) => ({ jsonrpc: '1.0', id, method, params }));
    const sent = request(this.url, { method: 'POST', auth: `${user}:${password}` });
    const [response] = await once(sent.end(JSON.stringify(asked)), 'response');
    return (await json(response)).sort((a, b) => a.id - b.id);
  }
}

export async function startNode(name, program, extra = []) {
  const folder = mkdtempSync(join(tmpdir(), `quorate-${name}-`));
  const { port, url, close: release } = await serve(() => ({}));
  await release();
  const node = spawn(program, [...ARGUMENTS[name](folder, port), ...extra], {
    env: { HOME: folder, LC_ALL: 'C' },
  });
  let [log, hasEnded] = ['', false];
  for (const stream of [node.stdout, node.stderr]) stream.on('data', (chunk) => (log += chunk));
  node.on('error', (error) => (log += error));
  const ended = new Promise((done) => node.on('close', done)).then(() => (hasEnded = true));
  const kill = () => node.kill('SIGKILL');
  process.once('exit', kill);

  async function close() {
    process.off('exit', kill);
    kill();
    await ended;
    rmSync(folder, { recursive: true, force: true });
  }

  const rpc = new DirectRpc(url);
  const deadline = Date.now() + 60_000;
  while (
    !(await rpc.call('getmempoolinfo').then(
      ({ loaded }) => loaded !== false,
      () => false,
    ))
  ) {
    if (hasEnded || Date.now() > deadline) {
      await close();
      throw new Error(`${name} did not start:\n${log}`);
    }
    await sleep(25);
  }
  return { url, rpc, cookieFile: join(folder, 'regtest', '.cookie'), close };
}

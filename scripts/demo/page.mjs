// Serves the built wallet page, the committee file, the swap settings and a faucet on loopback.

import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { json } from 'node:stream/consumers';

const HOST = '127.0.0.1';
const FAUCET = '/faucet';
const CLOCK = '/clock';
const MAX_FAUCET_BYTES = 1024;
const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

function contentSecurityPolicy(file, { relay, chains }) {
  const servers = [...file.issuers, { url: relay }, ...chains].map(
    ({ url }) => new URL(url).origin,
  );
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "img-src 'self'",
    `connect-src 'self' ${servers.join(' ')}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}

/** Everything is read at the start, so no request can name a file on disk. */
function readFiles(folder) {
  const names = readdirSync(folder, { recursive: true });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return new Map(files.map((name) => [`/${name}`, readFileSync(join(folder, name))]));
}

/** Passes the JSON of a POST to the faucet or the clock, and gives a status and a body. */
async function useNetwork(request, act) {
  const { 'content-type': type = '', 'content-length': length } = request.headers;
  // Another site cannot send JSON without asking first, and this server never agrees.
  if (!/^application\/json\b/i.test(type) || !(Number(length) <= MAX_FAUCET_BYTES)) {
    return [400, { error: `Send at most ${MAX_FAUCET_BYTES} bytes of application/json.` }];
  }
  try {
    return [200, { transaction: await act({ ...(await json(request)) }) }];
  } catch (error) {
    const isRequestAtFault = error instanceof RangeError || error instanceof SyntaxError;
    return [isRequestAtFault ? 400 : 502, { error: error.shortMessage ?? error.message }];
  }
}

/** Listens on `port`, or on a free one if that is taken. */
export async function servePage({ folder, file, network, port }) {
  const files = readFiles(folder)
    .set('/committee.json', JSON.stringify(file, undefined, 2))
    .set(
      '/demo.json',
      JSON.stringify({ ...network.settings, faucet: FAUCET, clock: CLOCK }, undefined, 2),
    );
  const headers = {
    'Cache-Control': 'no-store',
    'Content-Security-Policy': contentSecurityPolicy(file, network.settings),
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
  };
  const server = createServer(async (request, response) => {
    const path = request.url.split('?')[0].replace(/^\/$/, '/index.html');
    if ((path === FAUCET || path === CLOCK) && request.method === 'POST') {
      const [status, body] = await useNetwork(request, path === CLOCK ? network.skip : network.pay);
      response.writeHead(status, { ...headers, 'Content-Type': TYPES['.json'] });
      return response.end(JSON.stringify(body));
    }
    if (!files.has(path)) return response.writeHead(404, headers).end();
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    response.writeHead(200, { ...headers, 'Content-Type': type }).end(files.get(path));
  });

  const listen = (chosen) => once(server.listen(chosen, HOST), 'listening');
  await listen(port).catch((error) => {
    if (error.code !== 'EADDRINUSE' && error.code !== 'EACCES') throw error;
    return listen(0);
  });
  const bound = server.address().port;
  return {
    port: bound,
    url: `http://${HOST}:${bound}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';

import { createPublicClient, http } from 'viem';
import { expect, onTestFinished, test } from 'vitest';

import { refuseQuickBuild } from '../scripts/lib/quick.mjs';
import { startDemo } from './support/demo.js';

async function start(...args) {
  const demo = await startDemo(...args);
  onTestFinished(demo.stop);
  return demo;
}

/** The processes of the demo's group that still run. */
function running(demo) {
  return execFileSync('ps', ['-A', '-o', 'pid=,pgid=,stat='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, group, state]) => Number(group) === demo.pid && !state.startsWith('Z'))
    .map(([pid]) => Number(pid));
}

const leftovers = (demo) =>
  readdirSync(demo.temporary).filter((name) => name.startsWith('quorate'));

test('--once gets a credential from four processes, swaps coins and exits with 0', async () => {
  const demo = await start('--once', '--port', '0');
  expect(await demo.exited).toEqual([0, null]);
  expect(new Set(demo.issuerPids).size).toBe(4);
  expect(demo.printed()).toMatch(
    /Issuers \d and \d signed[^]*learnt only \{"country":"Portugal"\}/,
  );
  // Each ends with the other's coins and a little unused gas, less fees.
  expect(demo.printed()).toMatch(/Alice +0(\.0\d+)? RED, 0(\.0\d+)? BLUE, 25 DOLLAR/);
  expect(demo.printed()).toMatch(/Bob +(1|1\.0\d+|0\.99\d+) RED, 0(\.0\d+)? BLUE, 0 DOLLAR/);
  expect(new URL(demo.shopUrl).hostname).not.toBe(new URL(demo.url).hostname);
  expect([running(demo), leftovers(demo)]).toEqual([[], []]);
  // The tests' own build is optimised, and must have served.
  expect(() => refuseQuickBuild('packages/sdk')).not.toThrow();
}, 120_000);

test('it ends quietly when its reader has gone', async () => {
  const command = 'npm start --silent -- --port 0 | head -1';
  const shell = spawn('bash', ['-o', 'pipefail', '-c', command], { detached: true });
  const [printed, complaints, [status]] = await Promise.all([
    text(shell.stdout),
    text(shell.stderr),
    once(shell, 'exit'),
  ]);
  expect([printed, status]).toEqual(['Started 4 issuers:\n', 0]);
  expect(complaints.replace(/^> .*\n/gm, '')).toBe('');
  await expect.poll(() => running(shell), { timeout: 15_000, interval: 200 }).toEqual([]);
});

test('the page moves off a busy port, and comes with a committee, chains and guarded controls', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  onTestFinished(() => void squatter.close());
  const { port } = squatter.address();
  const demo = await start('--port', String(port));
  expect(new URL(demo.url).port).not.toBe(String(port));

  expect(await (await fetch(demo.url)).text()).toMatch(
    /content="default-src 'none'; script-src 'self' 'wasm-unsafe-eval';.* trusted-types worker-url"/,
  );
  const file = await (await fetch(`${demo.url}committee.json`)).json();
  expect([file.threshold, file.issuers.length]).toEqual([2, 4]);
  expect((await fetch(`${demo.url}..%2fpackage.json`)).status).toBe(404);

  // The controls answer neither another site's page nor a name that was pointed at loopback.
  const switchOff = async (headers, body = { issuer: 1, online: false }) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    const sent = request(`${demo.url}demo/issuers`, options).end(JSON.stringify(body));
    return (await once(sent, 'response'))[0].resume().statusCode;
  };
  expect(await switchOff({ origin: new URL(demo.shopUrl).origin })).toBe(403);
  expect(await switchOff({ host: `rebound.example:${new URL(demo.url).port}` })).toBe(303);
  expect(await switchOff({ 'content-type': 'text/plain' })).toBe(400);
  for (const body of [{ issuer: 5, online: false }, { issuer: '1', online: false }, { issuer: 1 }])
    expect(await switchOff({}, body)).toBe(400);
  const online = async () => (await (await fetch(`${demo.url}demo/issuers`)).json()).online;
  expect(await online()).toEqual([true, true, true, true]);
  expect([await switchOff({}), await online()]).toEqual([200, [false, true, true, true]]);

  await expectOrders(demo);
  await expectChainsAndFaucet(demo);
});

/** Issuer 1 is offline. */
async function expectOrders(demo) {
  const post = async (path, body) => {
    const headers = { 'content-type': 'application/json' };
    const init = { method: 'POST', headers, body: JSON.stringify(body) };
    const response = await fetch(`${demo.url}demo/${path}`, init);
    return [response.status, await response.json()];
  };
  for (const body of [{ sub: 'nobody', kind: 'revoke' }, { sub: 'adult', kind: 'stop' }, {}])
    expect((await post('orders', body))[0]).toBe(400);
  const revoked = [200, { name: 'Test Adult', revoked: true }];
  expect(await post('orders', { sub: 'adult', kind: 'revoke' })).toEqual(revoked);

  for (const issuer of [2, 3]) await post('issuers', { issuer, online: false });
  expect(await post('orders', { sub: 'adult', kind: 'reset' })).toEqual([
    502,
    { error: 'An order takes 2 issuers, and 1 are running.' },
  ]);
  expect(await post('account', { sub: 'adult' })).toEqual(revoked);
}

async function expectChainsAndFaucet(demo) {
  const answer = await fetch(`${demo.url}demo.json`);
  const { relay, chains, faucet } = await answer.json();
  expect(chains).toHaveLength(2);
  for (const url of [relay, ...chains.map(({ url }) => url)]) expect(demo.printed()).toContain(url);

  const [{ chainId, url }] = chains;
  const gift = { chain: `eip155:${chainId}`, address: `0x${'12'.repeat(20)}`, amount: '5' };
  const ask = async (body, type = 'application/json') => {
    const init = { method: 'POST', headers: { 'content-type': type }, body: JSON.stringify(body) };
    return (await fetch(new URL(faucet, demo.url), init)).status;
  };
  for (const fault of [{ chain: 'eip155:1' }, { address: '0x12' }, { amount: '9'.repeat(21) }])
    expect(await ask({ ...gift, ...fault })).toBe(400);
  expect([await ask(gift, 'text/plain'), await ask(null)]).toEqual([400, 400]);
  expect(await Promise.all([ask(gift), ask(gift)])).toEqual([200, 200]);
  const node = createPublicClient({ transport: http(url) });
  await expect.poll(() => node.getBalance(gift), { timeout: 15_000 }).toBe(10n);
}

function script(demo) {
  const args = ['-o', 'ppid=', '-p', String(demo.issuerPids[0])];
  const parent = Number(execFileSync('ps', args, { encoding: 'utf8' }));
  // An orphan's parent is a stranger, which must not be killed.
  expect(running(demo)).toContain(parent);
  return parent;
}

test.each([
  ['Ctrl-C', (demo) => process.kill(-demo.pid, 'SIGINT')],
  ['SIGTERM to npm', (demo) => process.kill(demo.pid, 'SIGTERM')],
  ['SIGKILL to npm', (demo) => process.kill(demo.pid, 'SIGKILL')],
  ["SIGKILL to the issuers' parent", (demo) => process.kill(script(demo), 'SIGKILL')],
])('%s leaves no process or share behind', async (_, end) => {
  const demo = await start('--port', '0');
  expect(running(demo)).toEqual(expect.arrayContaining([demo.pid, ...demo.issuerPids]));
  expect(leftovers(demo)).toHaveLength(1);
  end(demo);
  await expect.poll(() => running(demo), { timeout: 15_000, interval: 200 }).toEqual([]);
  expect(leftovers(demo)).toEqual([]);
});

test.each([
  [['--port', 'eighty'], '--port must be a number'],
  [['--onec'], "Unknown option '--onec'"],
])('%j is refused in a sentence', async (args, sentence) => {
  await expect(startDemo(...args)).rejects.toThrow(sentence);
});

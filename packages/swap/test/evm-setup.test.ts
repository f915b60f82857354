import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';

import { keccak256 } from 'viem';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { evm } from '../src/evm.js';
import { chainFrom } from '../src/chains/evm/source.js';
import { COIN_ESCROW, ESCROW, LAUNCHER, TOKEN_ESCROW } from '../src/generated/escrow.js';
import { startEvm } from './support/evm.js';

let net;
beforeAll(async () => void (net = await startEvm()));
afterAll(() => net?.close());

// Other bytes give other addresses: peers would miss each other's escrows, and stored swaps theirs.
test('the contracts compile to the same bytes as ever', () => {
  expect(keccak256(ESCROW.bytecode)).toBe(
    '0x41da729bb2f7edaaede9444358b3c1f615635a029c6412b9252a6f311b3a2a44',
  );
  expect(keccak256(COIN_ESCROW.bytecode)).toBe(
    '0xb6fef810c615998524a57abadc9ab7f62cd8c6798862897ad682e3ce0717aebc',
  );
  expect(keccak256(TOKEN_ESCROW.bytecode)).toBe(
    '0x998b2f6185dc9319e405f1face6b311b59d85f8bd4f3c8648a1d0a433d46c475',
  );
  expect(keccak256(LAUNCHER.bytecode)).toBe(
    '0x39e07c067e9286a0bde9042f95f0cd8191d5a8499bf8f579a93c8bf3556486ee',
  );
});

test('an unknown chain counts as a main network', () => {
  const of = (chainId) => evm({ chainId, url: net.url });
  expect(of(424242)).toMatchObject({ id: 'eip155:424242', mainnet: true, confirmations: 64 });
  expect([1, 11155111, 31337].map((id) => of(id).mainnet)).toEqual([true, false, false]);
});

test.each([
  { chainId: '1' },
  { url: 'user:secret@' },
  { url: 'https://user:443/secret@node.invalid/' },
  { url: 'https://user:?secret@node.invalid/' },
  { url: 'https://user:12#secret@node.invalid/' },
  { confirmations: 0 },
  { blockTime: NaN },
  { maxTipAge: -1 },
  { symbol: '<b>' },
  { rpc: '' },
])('the options %o are refused', (options) => {
  expect(() => evm({ chainId: 1, url: net.url, ...options })).toThrow(
    expect.objectContaining({
      code: 'invalid-argument',
      message: expect.not.stringContaining('secret'),
    }),
  );
});

test('an address may be typed in any one case, but not mistyped', () => {
  const address = '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed';
  for (const text of [` ${address}\r\n`, address.toLowerCase(), address.toUpperCase()])
    expect(net.chain.checkAddress(text)).toBe(address);
  for (const text of [address.replace('aA', 'Aa'), address.slice(0, -1), `0x${'0'.repeat(40)}`, 7])
    expect(() => net.chain.checkAddress(text)).toThrow(
      expect.objectContaining({ code: 'invalid-argument' }),
    );
});

const OWN = '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed';

test.each([
  `ethereum:${OWN}`,
  `ethereum:${OWN}@1`,
  ` ETHEREUM:pay-${OWN}@0x1?value=2.014e18&gasLimit=21000&label=My%20savings\n`,
])('the link %j is read', (link) => {
  expect(evm({ chainId: 1, url: net.url }).checkAddress(link)).toBe(OWN);
});

test.each([
  [`ethereum:${OWN}@1/transfer?address=${OWN}&uint256=1`, 'token transfer'],
  [`ethereum:${OWN}/approve`, 'contract call'],
  [`ethereum:${OWN}@137`, 'for eip155:137, not eip155:1'],
  [`ethereum:${OWN}?chainId=10`, 'for eip155:10,'],
  [`ethereum:${OWN}@`, 'not a number'],
  [`ethereum:${OWN}?req-expiry=1`, '"req-expiry"'],
  [`ethereum:${OWN}?address=${OWN}`, '"address"'],
  [`ethereum:${OWN.replace('aA', 'Aa')}@1`, 'checksum'],
  ['ethereum:alice.eth', 'Names are not looked up'],
  ['bitcoin:bc1qexample?label=x', 'a bitcoin: link'],
])('the link %s is refused', (link, cause) => {
  expect(() => evm({ chainId: 1, url: net.url }).checkAddress(link)).toThrow(
    expect.objectContaining({ code: 'invalid-argument', message: expect.stringContaining(cause) }),
  );
});

test('a stored source with an @ in its path still builds', () => {
  const { source } = chainFrom({ ...net.chain.source, url: 'https://node.invalid/rpc@v1' });
  expect(source.url).toBe('https://node.invalid/rpc%40v1');
});

test('a node of another chain is refused', async () => {
  const chain = await net.connect({ chainId: 1337 });
  for (const ask of [chain.tip, chain.minimum])
    await expect(ask()).rejects.toMatchObject({
      code: 'chain-failed',
      message: expect.stringContaining('serves chain 31337'),
    });
});

test('an old tip is stale', async () => {
  const chain = chainFrom(
    JSON.parse(JSON.stringify((await net.connect({ maxTipAge: 600 })).source)),
  );
  expect((await chain.tip()).stale).toBe(false);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 700_000);
  onTestFinished(() => clock.mockRestore());
  expect((await chain.tip()).stale).toBe(true);
  expect((await net.chain.tip()).stale).toBe(false);
});

test('a password goes to the node and nowhere else', async () => {
  const logins = [];
  const server = createServer((request, response) => {
    logins.push(request.headers.authorization);
    response.writeHead(429).end('Slow down');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `http://user:se%40cret@127.0.0.1:${server.address().port}/`;
  const chain = chainFrom(net.chain.source, url);
  const error = await chain.tip().catch((failure) => failure);
  expect(logins).toEqual([`Basic ${btoa('user:se@cret')}`]);
  expect(error).toMatchObject({
    code: 'chain-failed',
    message: expect.stringContaining('Slow down'),
  });
  expect(JSON.stringify([chain.source, error.stack, error.cause])).not.toContain('cret');
});

test('anvil ends with a parent that is killed', async () => {
  const module = new URL('../../../scripts/lib/anvil.mjs', import.meta.url);
  const script =
    'import(process.argv[1]).then((m) => m.startAnvil()).then((a) => console.log(a.url))';
  const parent = spawn(process.execPath, ['--eval', script, module.href]);
  onTestFinished(() => void parent.kill());
  const [url] = await once(parent.stdout, 'data');
  const chain = evm({ chainId: 31337, url: String(url).trim() });
  await chain.tip();
  parent.kill('SIGKILL');
  await vi.waitFor(() => expect(chain.tip()).rejects.toThrow('failed'), 10_000);
});

test('a private chain can be declared a test chain, and a main network cannot', () => {
  const declared = evm({ chainId: 424242, url: net.url, testnet: true });
  expect([declared, chainFrom(declared.source)]).toMatchObject(
    Array(2).fill({ mainnet: false, confirmations: 6 }),
  );
  for (const chainId of [1, 8453])
    expect(() => evm({ chainId, url: net.url, testnet: true })).toThrow('is a main network');
});

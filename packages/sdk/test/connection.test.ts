// One issuer's addresses, on stand-ins for sockets: nothing here reaches a network.

import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { Connection } from '../src/committee/connection.js';
import { BUSY_CLOSE, encodeFrame } from '../src/protocol/frames.js';

const sockets = vi.hoisted(() => []);
vi.mock('#websocket', () => ({
  openWebSocket(url) {
    sockets.push({ url, send: vi.fn(), close: vi.fn() });
    return sockets.at(-1);
  },
}));

const ADDRESSES = ['ws://127.0.0.1/1', 'ws://127.0.0.1/2', 'ws://127.0.0.1/3'];

function dial(addresses, terms = {}) {
  const epoch = { epoch: 2, digest: '00'.repeat(32) };
  const connection = new Connection(1, addresses, { epoch, allowPlainWs: false, ...terms });
  connection.dial();
  return connection;
}

function greet(changes = {}) {
  const greeting = { issuer: 1, replica: 1, epoch: 2, committee: new Uint8Array(32), time: 0 };
  const data = encodeFrame({ type: 'greeting', ...greeting, ...changes }).slice().buffer;
  sockets.at(-1).onmessage?.({ data });
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  sockets.length = 0;
});

test.each(['ws://issuer.invalid', 'ws://127.0.0.1.invalid', 'ws://localhost.invalid'])(
  '%s is dialled only with allowPlainWs',
  (url) => {
    expect(dial([url]).fault.message).toMatch(/unencrypted.*allowPlainWs/);
    expect(sockets).toEqual([]);
    dial([url], { allowPlainWs: true });
    expect(sockets).toMatchObject([{ url }]);
  },
);

test.each(['wss://issuer.invalid', 'ws://localhost:1', 'ws://127.0.0.2', 'ws://[::1]:1'])(
  '%s needs no permission',
  (url) => {
    dial([url]);
    expect(sockets).toMatchObject([{ url }]);
  },
);

test('wallets spread over the addresses', () => {
  for (let k = 0; k < 100; k++) dial(ADDRESSES);
  expect(new Set(sockets.map(({ url }) => url))).toEqual(new Set(ADDRESSES));
});

function keepSilent() {
  const { close } = sockets.at(-1);
  for (let waits = 0; waits < 100 && close.mock.calls.length === 0; waits++)
    vi.advanceTimersToNextTimer();
}

test.each([
  ['is down', () => sockets.at(-1).onerror(), 'unreachable'],
  ['is silent', keepSilent, 'timeout'],
  ['is busy', () => sockets.at(-1).onclose({ code: BUSY_CLOSE }), 'busy'],
  ['lags', () => greet({ epoch: 1 }), 'invalid-committee'],
  ['does not sign', () => greet({ issuer: 0 }), 'invalid-committee'],
  ['is not listed', () => greet({ replica: 4 }), 'invalid-committee'],
])('a replica that %s gives way to the next, until none is left', (_, fail, code) => {
  const lucky = dial(ADDRESSES);
  fail();
  fail();
  greet({ replica: 3 });
  expect(lucky).toMatchObject({ ready: true, replica: 3 });
  expect(sockets.map(({ url }) => url).sort()).toEqual(ADDRESSES);
  expect(sockets.map(({ close }) => close.mock.calls.length)).toEqual([1, 1, 0]);

  const unlucky = dial(ADDRESSES);
  ADDRESSES.forEach(() => fail());
  expect(unlucky).toMatchObject({ ready: false, dialling: undefined, fault: { code } });
  expect(sockets).toHaveLength(6);
});

test('a flood of greetings starts one fetch of the chain', async () => {
  const follow = vi.fn(() => Promise.reject(new Error('It is false.')));
  const connection = dial([ADDRESSES[0]], { follow });
  for (let epoch = 3; epoch < 100; epoch++) greet({ epoch });
  await connection.dialling;
  greet({ epoch: 100 });
  expect(follow).toHaveBeenCalledOnce();
  expect(connection.fault.code).toBe('invalid-committee');
});

import { EventEmitter, once } from 'node:events';

import { forwardedAddress, networkOf } from '@quorate/sdk/internal/node';
import { BUSY_CLOSE } from '@quorate/sdk/internal/protocol';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

import { DEFAULT_LIMITS } from '../src/server/options.js';
import { PendingSockets } from '../src/server/pending-sockets.js';
import { RateLimiter } from '../src/server/rate-limiter.js';
import { requestFrame, startServer, until } from './support/server.js';

const [ONE, OTHER] = ['192.0.2.1', '192.0.2.2'];
const BUSY = { type: 'failure', code: 'busy' };

/** The start of a binary frame that announces `length` bytes, with a mask of zeros. */
const frameStart = (length, sent) =>
  Buffer.concat([Buffer.of(0x82, 0xfe, length >> 8, length & 255), Buffer.alloc(4 + sent)]);

describe('connections', () => {
  test('over the limit are busy, while peers get in, until one leaves', async () => {
    const { server, dial, causes, peers } = await startServer({ limits: { connections: 2 } });
    const [first] = [await dial(), await dial()];
    expect(await (await dial()).closed).toBe(BUSY_CLOSE);
    expect(causes).toEqual(['connections']);
    await dial({ path: '/peer' });
    expect(peers).toHaveLength(1);
    first.socket.close();
    await until(() => server.connections === 1);
    expect((await dial()).frames).toHaveLength(1);
  });

  test("count by the proxy's entry, and IPv6 by /64", async () => {
    const { dial } = await startServer({ trustProxy: true, limits: { connectionsPerAddress: 1 } });
    const admitted = async (from) => (await dial({ from })).frames.length === 1;
    expect(await admitted(ONE)).toBe(true);
    expect(await admitted(`${OTHER}, ${ONE}`)).toBe(false);
    expect(await admitted(`${ONE}, ${OTHER}`)).toBe(true);
    expect(await admitted('2001:db8:0:1::1')).toBe(true);
    expect(await admitted('2001:DB8:0:1:ffff::2')).toBe(false);
    expect(await admitted('2001:db8:0:2::1')).toBe(true);
    expect(await admitted('nonsense')).toBe(true);
    expect(await admitted(undefined)).toBe(false);
  });

  test('ignore X-Forwarded-For without trustProxy', async () => {
    const { dial } = await startServer({ limits: { connectionsPerAddress: 1 } });
    await dial({ from: ONE });
    expect(await (await dial({ from: OTHER })).closed).toBe(BUSY_CLOSE);
  });

  test('that fail their upgrade give their place back', async () => {
    const { server, dial, dialTcp } = await startServer({ limits: { connections: 1 } });
    const socket = await dialTcp();
    socket.write('GET / HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n');
    await once(socket, 'close');
    await until(() => server.connections === 0);
    expect((await dial()).frames).toHaveLength(1);
  });

  test('that never finish their HTTP request keep out no peer, and time out', async () => {
    const limits = { handshakes: 4, handshakeTimeout: 1000 };
    const { dial, dialTcp, peers, causes } = await startServer({ limits });
    const idle = await Promise.all(Array.from({ length: 12 }, dialTcp));
    for (const socket of idle) socket.write('GET / HTTP/1.1\r\n');
    await dial({ path: '/peer' });
    await until(() => idle.every(({ closed }) => closed));
    expect(new Set(causes)).toEqual(new Set(['connections', 'slow']));
    expect(peers[0].socket.readyState).toBe(1);
  });

  test("from a crowded address do not push out another's handshake", () => {
    const pendingSockets = new PendingSockets(
      { ...DEFAULT_LIMITS, handshakes: 4 },
      () => undefined,
    );
    onTestFinished(() => pendingSockets.close());
    const sockets = [OTHER, ...Array(9).fill(ONE)].map((remoteAddress, remotePort) =>
      Object.assign(new EventEmitter(), { remoteAddress, remotePort, destroy: vi.fn() }),
    );
    for (const socket of sockets) pendingSockets.add(socket);
    const kept = sockets.filter(({ destroy }) => destroy.mock.calls.length === 0);
    expect(kept.map(({ remotePort }) => remotePort)).toEqual([0, 7, 8, 9]);
  });
});

test.each([
  ['::ffff:192.0.2.1', '192.0.2.1'],
  ['192.0.2.1:4711', '192.0.2.1'],
  ['[2001:db8::1]:4711', '2001:db8:0:0::/64'],
  ['2001:db8::1:2:3:4:5', '2001:db8:0:1::/64'],
  ['fe80::1%eth0', 'fe80:0:0:0::/64'],
  ['::', '0:0:0:0::/64'],
])('the address %s counts as %s', (entry, network) => {
  expect(networkOf(forwardedAddress(entry))).toBe(network);
});

describe('requests in flight', () => {
  test.each([
    [{ requestsPerSocket: 2 }, 'socket'],
    [{ requestsPerAddress: 2 }, 'address'],
    [{ requestBytesPerAddress: 2500 }, 'address'],
    [{ requests: 2 }, 'all'],
    [{ requestBytes: 2500 }, 'all'],
  ])('over %j are busy for that %s, until one ends', async (limit, scope) => {
    const limits = { frameBytes: 1024, ...limit };
    const { server, dial, hold, held, causes } = await startServer({ trustProxy: true, limits });
    const wallets = await Promise.all([ONE, ONE, OTHER].map((from) => dial({ from })));
    hold();
    for (const id of [1, 2]) wallets[0].send(id, 1000);
    await until(() => held.length === 2);
    const reach = { socket: 1, address: 2, all: 3 }[scope];
    for (const wallet of wallets.slice(0, reach))
      expect(await wallet.ask(3, 1000)).toMatchObject(BUSY);
    for (const wallet of wallets.slice(reach)) wallet.send(3, 1000);
    await until(() => held.length === 5 - reach);

    for (const { finish } of held.splice(0)) finish();
    await until(() => server.sessions === 0);
    for (const id of [4, 5]) wallets[0].send(id, 1000);
    await until(() => held.length === 2);
    expect(causes).toEqual(Array(reach).fill('in-flight'));
  });

  test('stop at 128 on a socket and 1,024 in all by default', async () => {
    const { server, dial, hold, causes } = await startServer();
    hold();
    for (let k = 0; k < 8; k++) {
      const wallet = await dial();
      for (let id = 0; id < 128; id++) wallet.send(id);
      expect(await wallet.ask(128)).toMatchObject(BUSY);
    }
    expect(await (await dial()).ask(0)).toMatchObject(BUSY);
    expect(server.sessions).toBe(1024);
    // So no limit per address applied on loopback.
    expect(causes).toEqual(Array(9).fill('in-flight'));
  });

  test('stop at 256 for an address behind a proxy by default', async () => {
    const { server, dial, hold, causes } = await startServer({ trustProxy: true });
    hold();
    for (const wallet of [await dial(), await dial(), await dial()])
      for (let id = 0; id < 100; id++) wallet.send(id);
    await until(() => causes.length === 44);
    expect(server.sessions).toBe(256);
  });
});

describe('the rate', () => {
  function freezeClock() {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => vi.useRealTimers());
  }

  test('of one address is shared by its sockets and requests, but not its peers', async () => {
    onTestFinished(vi.spyOn(performance, 'now').mockReturnValue(0).mockRestore);
    const limits = { rate: 1, burst: 2 };
    const { dial, causes, peers } = await startServer({ trustProxy: true, limits });
    const wallet = await dial({ from: ONE });
    expect(await wallet.ask(1)).toMatchObject({ type: 'reply' });
    expect(await wallet.ask(2)).toMatchObject(BUSY);
    expect(await (await dial({ from: ONE })).closed).toBe(BUSY_CLOSE);
    expect(await (await dial({ from: OTHER })).ask(1)).toMatchObject({ type: 'reply' });
    for (let k = 0; k < 3; k++) await dial({ from: ONE, path: '/peer' });
    expect(peers).toHaveLength(2);
    expect(causes).toEqual(['rate', 'rate', 'rate']);
  });

  test('refills with time, up to the burst', () => {
    freezeClock();
    const limiter = new RateLimiter();
    const drawn = () =>
      Array.from({ length: 9 }).filter(() => limiter.take(ONE, { rate: 2, burst: 5 })).length;
    expect(drawn()).toBe(5);
    vi.advanceTimersByTime(1000);
    expect(drawn()).toBe(2);
    vi.advanceTimersByTime(60_000);
    expect(drawn()).toBe(5);
  });

  test('takes bounded memory, and remembers an address that keeps asking', () => {
    onTestFinished(vi.spyOn(performance, 'now').mockReturnValue(0).mockRestore);
    const [limiter, limits] = [new RateLimiter(), { rate: 1, burst: 1 }];
    let granted = 0;
    for (let k = 0; k < 100_000; k++) {
      limiter.take(String(k), limits);
      if (k % 10_000 === 0 && limiter.take(ONE, limits)) granted++;
    }
    expect(granted).toBe(1);
    expect(limiter.buckets.size).toBeLessThanOrEqual(2 ** 16);
  });
});

describe('back-pressure', () => {
  function holdTimeouts() {
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => vi.useRealTimers());
  }

  test.each([
    ['is turned away', (socket) => socket.send(requestFrame(1)), 'message'],
    ['only pings', (socket) => socket.ping(), 'pong'],
  ])('rests a socket that %s and keeps sending', async (_, send, answer) => {
    const { server, dial } = await startServer();
    const [wallet, other] = [await dial(), await dial()];
    await server.drain(0);
    holdTimeouts();
    for (let k = 0; k < 128; k++) {
      send(wallet.socket);
      await once(wallet.socket, answer);
    }
    let answered = false;
    const next = once(wallet.socket, answer).then(() => (answered = true));
    send(wallet.socket);
    for (let k = 0; k < 10; k++) {
      send(other.socket);
      await once(other.socket, answer);
    }
    expect(answered).toBe(false);
    vi.runOnlyPendingTimers();
    await next;
  });

  test('stops reading a socket that does not read, and loses no answer', async () => {
    const { handler, dial, causes } = await startServer();
    const [wallet, other] = [await dial(), await dial()];
    let served = 0;
    handler.answer = async () => (served++, new Uint8Array(2 ** 17));
    wallet.socket.pause();
    for (let id = 0; id < 300; id++) {
      wallet.send(id);
      other.socket.ping();
      await once(other.socket, 'pong');
      if (id - served === 20) break;
    }
    const stalled = served;
    expect(stalled).toBeLessThan(250);
    wallet.socket.resume();
    await wallet.answer(stalled + 20);
    expect(wallet.frames).toHaveLength(stalled + 22);
    expect(causes).toEqual([]);
  });

  test('cuts off a socket whose unread answers pile up', async () => {
    const { server, handler, dial, causes } = await startServer();
    const wallet = await dial();
    handler.answer = async () => new Uint8Array(2 ** 18);
    wallet.socket.pause();
    for (let id = 0; id < 128; id++) wallet.send(id);
    await until(() => server.connections === 0);
    expect(causes).toEqual(['slow']);
  });

  test('cuts off a slow sender, but no socket that is idle between frames', async () => {
    const { dial, causes } = await startServer({ limits: { frameTimeout: 500 } });
    const [idle, slow] = [await dial(), await dial()];
    const frame = requestFrame(1, 100_000);
    idle.socket.send(frame.subarray(0, 9), { fin: false });
    idle.socket.send(frame.subarray(9));
    await idle.answer(1);
    idle.socket.ping('are you there');
    await once(idle.socket, 'pong');

    slow.stream.write(frameStart(60_000, 0));
    const drip = setInterval(() => slow.stream.write(Buffer.of(0)), 20);
    await slow.closed.finally(() => clearInterval(drip));
    expect(await idle.ask(2)).toMatchObject({ type: 'reply' });
    expect(causes).toEqual(['slow']);
  });

  test('sheds the largest half-received frame when together they take too much', async () => {
    const limits = { frameBytes: 60_000, bufferedBytes: 100_000 };
    const { server, dial, causes } = await startServer({ limits });
    const wallets = [await dial(), await dial(), await dial()];
    for (const [k, sent] of [30_000, 59_000, 30_000].entries())
      wallets[k].stream.write(frameStart(60_000, sent));
    await wallets[1].closed;
    expect(await (await dial()).ask(1, 20_000)).toMatchObject({ type: 'reply' });
    expect(server.connections).toBe(3);
    expect(causes).toEqual(['slow']);
  });

  test('cuts off a wallet that has fallen silent without a close', async () => {
    const { server, dial, causes } = await startServer({ limits: { heartbeatInterval: 250 } });
    const [alive, silent] = [await dial(), await dial({ autoPong: false })];
    await silent.closed;
    await once(alive.socket, 'ping');
    expect(server.connections).toBe(1);
    expect(causes).toEqual(['slow']);
  });
});

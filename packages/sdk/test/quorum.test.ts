// A committee's calls under load, sleep and wrong clocks, on stand-ins for sockets and for time.

import { getEventListeners } from 'node:events';

import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { Call } from '../src/committee/call.js';
import { Suspicion } from '../src/committee/choice.js';
import { cancellation, decodeFrame, encodeFrame } from '../src/protocol/frames.js';
import { connect as awaitGreetings, issue } from '../src/committee/issue.js';
import { Issuers } from '../src/committee/issuers.js';
import { Reader } from '../src/runtime/wire.js';

const net = vi.hoisted(() => ({}));
vi.mock('#websocket', () => ({ openWebSocket: (url) => net.open(Number(url.at(-1))) }));
vi.mock('../src/wasm/credentials.js', () => ({ credentials: { call: async () => undefined } }));

const REPLY = { type: 'reply', reply: new Uint8Array() };
const busy = (wait) => ({ type: 'failure', code: 'busy', reason: 'full.', blamed: [], wait });

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(Math, 'random').mockReturnValue(0);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Any 2 of `size` issuers, which reply at once unless their `answer` is replaced. */
async function connect(size) {
  const start = { device: Date.now(), elapsed: performance.now() };
  const world = { slept: 0, sockets: [] };
  const elapsed = () => performance.now() - start.elapsed;
  const time = () => Math.floor((start.device + elapsed() + world.slept) / 1000);
  const issuers = Array.from({ length: size }, (_, k) => ({
    url: `ws://127.0.0.1/${k + 1}`,
    answer: () => REPLY,
    askedAt: [],
    cancelled: [],
  }));
  net.file = { threshold: 2, issuers };
  net.open = (number) => {
    const issuer = issuers[number - 1];
    const socket = { isDead: false, close: () => undefined };
    const deliver = (frame) =>
      setTimeout(() => socket.onmessage?.({ data: encodeFrame(frame).slice().buffer }));
    socket.send = (bytes) => {
      const { type, id, request } = decodeFrame(bytes);
      if (socket.isDead) return;
      if (type === 'certificates') return void deliver({ ...REPLY, id });
      if (request.length === 0) return void issuer.cancelled.push(id);
      issuer.askedAt.push(elapsed());
      Promise.resolve(issuer.answer()).then((frame) => frame && deliver({ ...frame, id }));
    };
    const committee = new Uint8Array(32);
    deliver({ type: 'greeting', issuer: number, replica: 1, epoch: 1, committee, time: time() });
    world.sockets.push(socket);
    return socket;
  };
  const epoch = { epoch: 1, digest: '00'.repeat(32) };
  const follower = {
    issuers: new Issuers(undefined, net.file, { epoch, allowPlainWs: false }),
    queue: pLimit(32),
    pending: () => [],
  };
  await Promise.all([
    awaitGreetings(new Call(follower, { timeout: 1000 })),
    vi.runAllTimersAsync(),
  ]);

  /** Runs a call to its end, and gives its signers or error, and the time that it put in its request. */
  async function call(timeout = 20_000) {
    let skew;
    const begin = async ({ now, issuers }) => {
      skew = Math.abs(now - time());
      return { handle: 0, messages: issuers.map(() => Uint8Array.of(1)) };
    };
    const began = elapsed();
    const job = { masked: false, begin, finish: async () => 'signed' };
    const outcome = issue(new Call(follower, { timeout }), job)
      .catch((error) => ({ error }))
      .then((ended) => ({ ...ended, skew, took: elapsed() - began }));
    await vi.runAllTimersAsync();
    return outcome;
  }
  const killSockets = () => world.sockets.forEach((socket) => (socket.isDead = true));
  return { issuers, follower, world, call, killSockets };
}

describe('an issuer that is busy', () => {
  test('is asked again after its wait, and no sooner', async () => {
    const { issuers, call } = await connect(2);
    issuers[0].answer = vi.fn(() => REPLY).mockReturnValueOnce(busy(3_000));
    expect(await call()).toMatchObject({ signers: [1, 2] });
    const [first, second, third] = issuers[0].askedAt;
    expect(second - first).toBeGreaterThanOrEqual(3_000);
    expect(second - first).toBeLessThan(3_100);
    expect(third).toBeUndefined();
  });

  test('gives way to another at once', async () => {
    const { issuers, call } = await connect(3);
    issuers[0].answer = () => busy(3_000);
    const { signers, took } = await call();
    expect(signers).toEqual([2, 3]);
    expect(took).toBeLessThan(100);
  });

  test('for longer than the time-out ends this call and the next, with nothing sent', async () => {
    const { issuers, call } = await connect(2);
    issuers[0].answer = () => busy(9_000);
    for (let calls = 0; calls < 2; calls++) {
      const { error, took } = await call(5_000);
      expect(error).toMatchObject({ code: 'busy', issuers: [1] });
      expect(took).toBeLessThan(100);
    }
    expect(issuers.map(({ askedAt }) => askedAt.length)).toEqual([1, 1]);
  });

  test.each([0, undefined])('and names the wait %s is asked ever more rarely', async (wait) => {
    const { issuers, call } = await connect(2);
    issuers[0].answer = () => busy(wait);
    expect((await call()).error).toMatchObject({ code: 'busy' });
    expect(issuers[0].askedAt.length).toBeGreaterThan(2);
    expect(issuers[0].askedAt.length).toBeLessThan(10);
  });

  test('makes the wallet take its request back from the other signer', async () => {
    const { issuers, call } = await connect(3);
    issuers[0].answer = () => busy(3_000);
    issuers[1].answer = vi.fn(() => REPLY).mockReturnValueOnce(undefined);
    await call();
    expect(issuers.map(({ cancelled }) => cancelled)).toEqual([[], [1], []]);
  });
});

describe('an abort leaves no timer or listener', () => {
  const never = () => new Promise(() => undefined);
  const request = Uint8Array.of(1);
  const begin = async () => ({ handle: 0, messages: [request, request] });

  test.each([
    ['in a back-off', ({ issuers }) => void (issuers[0].answer = () => busy(9_000))],
    ['while a signer is silent', ({ issuers }) => void (issuers[0].answer = never)],
    ['while the token function hangs', () => ({ token: never })],
    ['in the queue', ({ follower }) => void follower.queue.map(Array(32), never)],
  ])('%s', async (_, stall) => {
    const committee = await connect(2);
    const { follower, issuers } = committee;
    const controller = new AbortController();
    const call = new Call(follower, { signal: controller.signal, ...stall(committee) });
    const ending = issue(call, { masked: false, begin }).catch((error) => error);
    await vi.advanceTimersByTimeAsync(2_000);
    expect(vi.getTimerCount()).toBe(1);
    controller.abort('left');
    expect(await ending).toMatchObject({ code: 'closed', cause: 'left' });
    await vi.advanceTimersByTimeAsync(0);
    expect(vi.getTimerCount()).toBe(0);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
    expect(follower.issuers.listeners.size).toBe(0);
    expect(issuers[0].cancelled).toEqual(issuers[0].answer === never ? [1] : []);
    // An issuer that was not waited for is not suspected.
    expect(follower.issuers.suspicion.rank([2, 3])).toEqual([2, 3]);
  });
});

describe('frames of version 1 carry', () => {
  test('the wait as the last words of the reason', () => {
    const reader = new Reader(encodeFrame({ ...busy(1500.2), id: 7 }));
    const fields = [reader.u8(), reader.u8(), reader.u32(), reader.text(), reader.text()];
    expect(fields).toEqual([1, 3, 7, 'busy', 'full. Try again in 1501 ms.']);
    expect([...reader.rest()]).toEqual([0, 0, 0, 0]);
  });

  test('any wait, after any reason', () => {
    const reasons = fc.string({ maxLength: 600, size: 'max' });
    const property = fc.property(reasons, fc.nat(9_999_999), (reason, wait) => {
      expect(decodeFrame(encodeFrame({ ...busy(wait), reason, id: 1 })).wait).toBe(wait);
    });
    fc.assert(property, { seed: 1 });
  });

  test('a cancellation as an empty request', () => {
    const { type, id, request } = decodeFrame(encodeFrame(cancellation(7)));
    expect([type, id, request.length]).toEqual(['request', 7, 0]);
  });
});

test('suspicion fades, so an issuer that has recovered gets work again', async () => {
  const suspicion = new Suspicion();
  suspicion.add([1], 2);
  vi.advanceTimersByTime(30_000);
  expect(suspicion.rank([1, 2, 3])).toEqual([2, 3, 1]);
  vi.advanceTimersByTime(6 * 60_000);
  expect(suspicion.rank([1, 2, 3])).toEqual([1, 2, 3]);
});

describe("a request has the issuers' time", () => {
  test.each([7, -7])("after the device's clock is set by %i minutes", async (minutes) => {
    const { call } = await connect(2);
    vi.setSystemTime(Date.now() + minutes * 60_000);
    expect((await call()).skew).toBeLessThanOrEqual(1);
  });

  test('after a sleep that stopped its timers, and killed its sockets', async () => {
    const { world, call, killSockets } = await connect(2);
    world.slept = 3_600_000;
    vi.setSystemTime(Date.now() + world.slept);
    killSockets();
    const { signers, skew, took } = await call(1_000);
    expect(signers).toEqual([1, 2]);
    expect(skew).toBeLessThanOrEqual(1);
    expect(took).toBeLessThan(100);
  });
});

describe('sockets', () => {
  test('that were idle for long are replaced before a call', async () => {
    const { call, killSockets } = await connect(2);
    killSockets();
    vi.advanceTimersByTime(600_000);
    expect(await call(1_000)).toMatchObject({ signers: [1, 2] });
  });

  test.each([2, 3])('that died just now cost a call to %i issuers only seconds', async (size) => {
    const { call, killSockets } = await connect(size);
    killSockets();
    const { signers, took } = await call();
    expect(signers).toHaveLength(2);
    expect(took).toBeLessThan(4_500 * (size - 1));
  });

  test('of an issuer with a slow policy are kept', async () => {
    const { issuers, world, call } = await connect(2);
    issuers[0].answer = () => new Promise((resolve) => setTimeout(resolve, 12_000, REPLY));
    expect(await call()).toMatchObject({ signers: [1, 2] });
    expect(world.sockets).toHaveLength(2);
    expect(issuers[0].askedAt).toHaveLength(1);
  });
});

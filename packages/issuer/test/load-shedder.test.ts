// Admission under load. Time moves only when a test says so.

import { setMaxListeners } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';

import { Committee, QuorateError } from '@quorate/sdk';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { WasmInstance } from '../../sdk/src/runtime/instance.js';
import { BusyError } from '../src/errors.js';
import { SessionSchedule, LoadShedder } from '../src/signing/load-shedder.js';
import { StepQueue } from '../src/threads/step-queue.js';
import { startRelayedCommittee } from './support/relayed.js';
import { startServer, until } from './support/server.js';

afterEach(() => vi.restoreAllMocks());

const PATIENCE = 4_250;

/** One thread, on which each step takes `cost` milliseconds. */
function simulate(cost) {
  const world = { now: 0, steps: 0, store: { delay: 0 } };
  vi.spyOn(performance, 'now').mockImplementation(() => world.now);
  const queue = new StepQueue({ load: 0 });
  const shedder = new LoadShedder(1, world.store);
  async function session({ patience = PATIENCE, signal, policy, name } = {}) {
    const deadline = world.now + patience;
    try {
      const schedule = new SessionSchedule(shedder, queue, deadline);
      for (let step = 0; step < 4; step++) {
        if (step === 1) await policy;
        await schedule.next(signal ?? new AbortController().signal);
        world.now += cost;
        world.steps++;
        world.order?.push(name);
      }
      return { end: world.now <= deadline ? 'signed' : 'late' };
    } catch ({ code, reserveRetry }) {
      return { end: code, wait: reserveRetry?.() };
    }
  }
  const crowd = (length, options) => Promise.all(Array.from({ length }, () => session(options)));
  return { world, queue, session, crowd };
}

const count = (ends, wanted) => ends.filter(({ end }) => end === wanted).length;

describe('a thread', () => {
  test('finishes a session before it begins the next', async () => {
    const { world, session } = simulate(1);
    world.order = [];
    await Promise.all([...'abc'].map((name) => session({ name })));
    expect(world.order.join('')).toBe('aaaabbbbcccc');
  });

  test.each([5, 50])('at %i ms a step takes on two seconds of a crowd', async (cost) => {
    const { world, crowd } = simulate(cost);
    for (let k = 0; k < 20; k++) await crowd(1);
    world.steps = 0;
    const ends = await crowd(384);
    const signed = count(ends, 'signed');
    expect(signed * 4 * cost).toBeGreaterThanOrEqual(2_000);
    expect(signed * 4 * cost).toBeLessThan(2_500);
    expect(count(ends, 'busy')).toBe(384 - signed);
    expect(world.steps).toBe(signed * 4);
  });

  test('that is slower than it guessed still works only on what can finish', async () => {
    const { world, crowd } = simulate(50);
    const ends = await crowd(384);
    expect(count(ends, 'late')).toBe(0);
    expect(count(ends, 'signed') + count(ends, 'busy')).toBe(384);
    expect(world.steps).toBe(count(ends, 'signed') * 4);
  });

  test('takes on less for impatient wallets, and always one', async () => {
    const { crowd } = simulate(2);
    expect(count(await crowd(100, { patience: 80 }), 'signed')).toBe(6);
    expect(count(await crowd(100, { patience: 8 }), 'signed')).toBe(1);
  });

  test('tells a larger crowd to wait longer, and forgets it once idle', async () => {
    const { world, crowd } = simulate(2);
    for (let round = 0; round < 2; round++) {
      const waits = (await crowd(2_000)).flatMap(({ wait }) => wait ?? []);
      expect(waits).toEqual(waits.toSorted((a, b) => a - b));
      expect([waits[0], waits[100], waits.at(-1)]).toEqual([1_000, 1_800, 14_984]);
      world.now += 5_001;
    }
  });

  test('is not busy while sessions wait for a slow policy', async () => {
    const { world, session } = simulate(5);
    let allow;
    const policy = new Promise((resolve) => (allow = resolve));
    const sessions = [];
    for (let k = 1; k <= 500; k++) {
      sessions.push(session({ policy, patience: 60_000 }));
      while (world.steps < k) await nextTick();
    }
    expect(await session()).toEqual({ end: 'signed' });
    allow();
    expect(count(await Promise.all(sessions), 'signed')).toBe(500);
  });

  test('spends nothing on sessions that were given up, and has room again', async () => {
    const { world, crowd, session } = simulate(2);
    const wallet = new AbortController();
    setMaxListeners(0, wallet.signal);
    const abandoned = crowd(251, { signal: wallet.signal });
    const refused = session();
    wallet.abort(new QuorateError('closed', 'the wallet left.'));
    const next = session();
    expect(count(await abandoned, 'closed')).toBe(251);
    expect([(await refused).end, (await next).end, world.steps]).toEqual(['busy', 'signed', 4]);
  });

  test('is busy while the store is seconds behind', async () => {
    const { world, session } = simulate(2);
    world.store.delay = 3_000;
    expect(await session()).toMatchObject({ end: 'busy' });
  });
});

describe('the server', () => {
  test('books one return for each socket, however many requests it sends', async () => {
    const { handler, dial } = await startServer();
    const [wallet, other] = [await dial(), await dial()];
    const now = vi.spyOn(performance, 'now').mockReturnValue(0);
    let reserved = 0;
    handler.answer = () => Promise.reject(new BusyError('it is full.', () => 700 * ++reserved));
    expect(await wallet.ask(1)).toMatchObject({ code: 'busy', wait: 700 });
    now.mockReturnValue(200);
    expect(await wallet.ask(2)).toMatchObject({ code: 'busy', wait: 500 });
    expect(await other.ask(1)).toMatchObject({ code: 'busy', wait: 1_400 });
  });

  test('lets a wallet take back its own request, and no other', async () => {
    const { handler, dial } = await startServer();
    const [wallet, other] = [await dial(), await dial()];
    const requests = [];
    handler.answer = (frame) => new Promise(() => requests.push(frame.abandoned));
    for (const id of [1, 2]) wallet.send(id);
    await until(() => requests.length === 2);
    other.send(1, 0);
    other.send(3);
    await until(() => requests.length === 3);
    wallet.send(2, 0);
    await until(() => requests[1].aborted);
    expect(requests.map(({ aborted }) => aborted)).toEqual([false, true, false]);
    wallet.socket.terminate();
    await until(() => requests[0].aborted);
  });
});

test.each([false, true])(
  'signers do no work on a request that one of them turns away (masked: %s)',
  async (hideSignature) => {
    const net = await startRelayedCommittee({ size: 2 });
    const committee = await Committee.connect(net.file);
    onTestFinished(() => (committee.close(), net.close()));
    // The first to be asked has a long queue, and the second no room.
    const { wait } = StepQueue.prototype;
    const stuck = vi
      .spyOn(StepQueue.prototype, 'wait')
      .mockImplementationOnce(function (steps, signal) {
        vi.spyOn(StepQueue.prototype, 'delay').mockReturnValueOnce(60_000);
        return new Promise((resolve) => signal.addEventListener('abort', resolve)).then(() =>
          wait.call(this, steps, signal),
        );
      });
    const calls = vi.spyOn(WasmInstance.prototype, 'call');
    const failures = [];
    const onProgress = ({ error }) => error && failures.push(error.code);
    await committee.sign({ messages: [new Uint8Array(1)], hideSignature, onProgress });
    expect(failures).toContain('busy');
    expect(stuck.mock.settledResults[0].type).toBe('rejected');
    expect(calls.mock.calls.filter(([name]) => name === 'requestCheck')).toHaveLength(2);
  },
);

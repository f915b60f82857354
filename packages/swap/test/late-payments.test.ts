import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { Swaps } from '../src/index.js';
import { LatePayments } from '../src/api/late-payments.js';
import { addressOf, AMOUNT, HOUR } from './support/memory-chain.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';

useFakeClock();
let world;
beforeEach(() => void (world = new MemoryWorld()));
afterEach(() => world.close());

const POLL = 30_000;
const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const payAgain = ({ swap }, amount = AMOUNT) =>
  world.chains[0].pay(addressOf(swap.runner.viewOf(0).escrow('own')), amount);

async function ended(outcome = 'swapped') {
  const [alice, bob] = await world.start();
  alice.pays = outcome !== 'cancelled';
  bob.pays = outcome === 'swapped';
  await world.finish(alice, bob);
  expect(alice.stages).toEqual([outcome]);
  return alice;
}

describe('coins that come after the end', () => {
  test.for([
    ['swapped', 'swapped'],
    ['refunded', 'refunded'],
    ['cancelled', 'refunded'],
  ])('of a %s swap are refunded by a wallet that is opened later', async ([outcome, end]) => {
    const alice = await ended(outcome);
    payAgain(alice);
    await alice.open();
    await vi.advanceTimersByTimeAsync(1);
    expect(alice.swap.status).toMatchObject({ finished: false, legs: [{ stage: 'refunding' }] });
    await world.finish(alice);
    expect(alice.deposits[0].own.at(-1).spend).toMatchObject({ kind: 'refund', depth: 2 });
    expect(alice.stages).toEqual([end]);
  });

  test('are noticed by an engine that stays open, which says when to come back', async () => {
    const alice = await ended();
    await vi.advanceTimersByTimeAsync(POLL);
    payAgain(alice, 5000n);
    await vi.advanceTimersByTimeAsync(5 * POLL);
    await alice.act();
    expect(alice.status.next).toMatchObject({ action: 'return', by: expect.any(Date) });
  });

  test('are found by restoring its file, which otherwise leaves it ended', async () => {
    const alice = await ended();
    expect((await alice.swaps.restore(alice.files[0])).status.finished).toBe(true);
    payAgain(alice);
    expect((await alice.swaps.restore(alice.files[0])).status.finished).toBe(false);
  });

  test('keep the swap from being removed', async () => {
    const alice = await ended();
    const { swaps, swap } = alice;
    payAgain(alice);
    await expect(swaps.remove(swap.id)).rejects.toEqual(failure('invalid-argument', 'Coins came'));
    await world.finish(alice);
    await swaps.remove(swap.id);
    expect((await alice.backUp()).records).toEqual({});
  });
});

test('a swap is not removed while its chains cannot say that it is empty', async () => {
  const alice = await ended();
  const { id } = alice.swap;
  alice.onEvent = () => {
    throw new Error('503');
  };
  await expect(alice.swaps.remove(id)).rejects.toThrow('503');
  [alice.onEvent, alice.view.lag] = [() => undefined, 5];
  await expect(alice.swaps.remove(id)).rejects.toEqual(failure('chain-failed', 'lagging'));
  await alice.close();
  const swaps = await Swaps.open({ wallet: alice.wallet, chains: [] });
  await expect(swaps.remove(id)).rejects.toEqual(failure('unknown-chain'));
  await swaps.close();
  expect((await alice.backUp()).records).toHaveProperty(id);
});

test('what the other side has yet to claim is left to it', async () => {
  const [alice, bob] = await world.start();
  alice.onEvent = (name) => name === 'broadcast' && bob.kill();
  await world.finish(alice);
  world.sleep(100 * HOUR);
  await vi.advanceTimersByTimeAsync(POLL);
  await alice.swaps.remove(alice.swap.id);
  expect(alice.payments[0].own[0].spend).toBeUndefined();
});

test('300 old swaps cost each chain two requests a round, and all get their turn', async () => {
  const alice = await ended();
  const { state } = alice.swap.runner;
  const copy = (k) => {
    const old = structuredClone({
      ...state,
      id: `${1000 + k}`,
      created: state.created - (k + 200) * 24 * HOUR,
    });
    old.legs[0].locks.own.locktime += k + 1;
    return [old.id, old];
  };
  const records = Object.fromEntries(Array.from({ length: 300 }, (_, k) => copy(k)));
  await swapRecordsOf(alice.wallet).update((held) => ({ ...held, records }));
  await alice.open();
  const [oldest] = alice.swaps.list();
  payAgain({ swap: oldest });
  const calls = [];
  alice.onEvent = (name, queries) => name === 'holdsCoins' && calls.push(queries.length);
  const search = new LatePayments(() => Date.now());
  const runners = alice.swaps.list().map(({ runner }) => runner);
  for (let round = 0; round < 150; round++, world.sleep(POLL)) await search.search(runners);
  expect([calls.slice(0, 2), new Set(calls.slice(2))]).toEqual([[8, 8], new Set([2])]);
  expect(alice.swaps.list().filter(({ status }) => !status.finished)).toEqual([oldest]);
});

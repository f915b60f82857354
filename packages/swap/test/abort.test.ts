// An abort ends the waiting, and never a swap.

import { getEventListeners } from 'node:events';

import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { bitcoin, nodeRpc } from '../src/bitcoin.js';
import { evm } from '../src/evm.js';
import { Swaps } from '../src/index.js';
import { startRelay } from '../src/relay.js';
import { AMOUNT } from './support/memory-chain.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';
import { plainWallet } from './support/wallet.js';

useFakeClock();
let world, controller, signal;
beforeEach(() => {
  world = new MemoryWorld();
  ({ signal } = controller = new AbortController());
});
afterEach(() => world.close());

const REASON = new Error('The user left.');
const ABORTED = { name: 'QuorateError', code: 'closed', cause: REASON };
const settled = () => new Promise((resolve) => setImmediate(resolve));
const addresses = { 'memory:a': 'mine', 'memory:b': 'mine' };
const [give, take] = Object.keys(addresses).map((chain) => ({ chain, amount: AMOUNT }));
const TRADE = { relay: 'ws://127.0.0.1/', addresses, give, take };

async function expectAbort(call) {
  await settled();
  controller.abort(REASON);
  await expect(call).rejects.toMatchObject(ABORTED);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
}

/** Makes a method wait until the function that this gives is called. */
function hold(owner, name) {
  const method = owner[name].bind(owner);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  owner[name] = (...args) => released.then(() => method(...args));
  return () => (release(), settled());
}

const chainOf = ({ swap }) => swap.runner.terms[0].chains.own;

const CALLS = {
  open: (_, options) => Swaps.open({ wallet: plainWallet(), chains: [], ...options }),
  offer: ({ swaps }, options) => swaps.offer({ ...TRADE, ...options }),
  accept: ({ swaps, swap }, options) => swaps.accept(swap.offers[0], { addresses, ...options }),
  restore: ({ swaps, files }, options) => swaps.restore(files[0], options),
  remove: ({ swaps, swap }, options) => swaps.remove(swap.id, options),
  close: ({ swaps }, options) => swaps.close(options),
  until: ({ swap }, options) => swap.until(() => true, options),
  finished: ({ swap }, options) => swap.finished(options),
  cancel: ({ swap }, options) => swap.cancel(options),
  confirmRecoverySaved: ({ swap }, options) => swap.confirmRecoverySaved(options),
  startRelay: (_, options) => startRelay(options),
  'bitcoin minimum': (_, options) =>
    bitcoin({ network: 'regtest', backend: nodeRpc('http://node.invalid') }).minimum(options),
  'evm minimum': (_, options) =>
    evm({ chainId: 31337, url: 'http://node.invalid' }).minimum(options),
};

test.for(Object.entries(CALLS))('%s takes a signal, and no unknown option', async ([, call]) => {
  const [alice] = await world.start();
  await world.until(() => alice.files.length > 0);
  for (const wrong of [{ signl: signal }, { signal: controller }])
    await expect(call(alice, wrong)).rejects.toMatchObject({ code: 'invalid-argument' });
  await expect(call(alice, { signal: AbortSignal.abort(REASON) })).rejects.toMatchObject(ABORTED);
});

test('until stops looking and leaves no timer, and the swap goes on', async () => {
  const [alice, bob] = await world.start();
  const [condition, timers] = [vi.fn(), vi.getTimerCount()];
  await expectAbort(alice.swap.until(condition, { signal }));
  expect(vi.getTimerCount()).toBe(timers);
  await world.finish(alice, bob);
  expect([alice.stages, condition.mock.calls.length]).toEqual([['swapped'], 1]);
});

test('a call that ends by itself leaves no listener', async () => {
  const [alice, bob] = await world.start();
  await Promise.all([alice.swap.finished({ signal }), world.finish(alice, bob)]);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

describe('an aborted call leaves no swap behind', () => {
  test.for(['offer', 'accept'])('%s', async (name) => {
    const [alice, bob] = await world.start();
    const swap = await alice.swaps.offer(TRADE);
    const release = hold(chainOf(bob), 'minimum');
    await expectAbort(CALLS[name]({ swaps: bob.swaps, swap }, { signal }));
    await release();
    expect([bob.swaps.list().length, Object.keys((await bob.backUp()).records).length]).toEqual([
      1, 1,
    ]);
  });

  test('restore', async () => {
    const [alice] = await world.start();
    await world.until(() => alice.files.length > 0);
    await alice.replaceWallet();
    const release = hold(swapRecordsOf(alice.wallet), 'read');
    await expectAbort(CALLS.restore(alice, { signal }));
    await release();
    expect([alice.swaps.list(), (await alice.backUp()).records]).toEqual([[], {}]);
  });

  test('open, which also frees the wallet', async () => {
    const wallet = plainWallet();
    const release = hold(swapRecordsOf(wallet), 'wrap');
    await expectAbort(Swaps.open({ wallet, chains: [], signal }));
    expect(vi.getTimerCount()).toBe(0);
    const again = Swaps.open({ wallet, chains: [] });
    await release();
    await (await again).close();
  });
});

describe('a call that has begun to change something runs to its end', () => {
  test('offer', async () => {
    const [alice] = await world.start();
    alice.onEvent = (name) => name === 'write' && controller.abort(REASON);
    const swap = await alice.swaps.offer({ ...TRADE, signal });
    expect([signal.aborted, alice.swaps.list().includes(swap)]).toEqual([true, true]);
  });

  test('open, once it takes over', async () => {
    const opening = Swaps.open({ wallet: plainWallet(), chains: [], takeOver: true, signal });
    controller.abort(REASON);
    await expect(opening).resolves.toBeInstanceOf(Swaps);
    await (await opening).close();
  });
});

test('an aborted cancel cancels nothing', async () => {
  const [alice, bob] = await world.start();
  const release = hold(chainOf(alice), 'tip');
  const pass = alice.act();
  await expectAbort(alice.swap.cancel({ signal }));
  await Promise.all([release(), pass]);
  await world.finish(alice, bob);
  expect(alice.stages).toEqual(['swapped']);
});

test('an aborted remove keeps the swap', async () => {
  const [alice, bob] = await world.start();
  await world.finish(alice, bob);
  const release = hold(chainOf(alice), 'holdsCoins');
  await expectAbort(CALLS.remove(alice, { signal }));
  await release();
  expect((await alice.backUp()).records).toHaveProperty(alice.swap.id);
});

test('a relay that is aborted as it starts leaves its port free', async () => {
  const probe = await startRelay();
  const port = Number(new URL(probe.url).port);
  await probe.close();
  const starting = startRelay({ port, signal });
  controller.abort(REASON);
  await expect(starting).rejects.toMatchObject(ABORTED);
  await settled();
  await (await startRelay({ port })).close();
});

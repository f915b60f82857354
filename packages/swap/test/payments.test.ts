// How the user's own wallet is asked to pay, and asked again.

import jsQR from 'jsqr';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { qrCode } from '../src/index.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';

describe('a payment', () => {
  useFakeClock();
  let world;
  beforeEach(() => void (world = new MemoryWorld()));
  afterEach(() => world.close());

  const stateOf = ({ swap }) => swap.status.next.payments[0]?.state;

  async function asking(fund) {
    const [alice, bob] = await world.start();
    alice.pays = false;
    await alice.open({ fund });
    while (fund.mock.calls.length === 0) await world.step(0);
    await alice.act();
    return [alice, bob];
  }

  test.each([
    ['false', () => false],
    ['the code 4001', () => Promise.reject({ code: 4001, message: 'User rejected.' })],
    ['that code in a cause', () => Promise.reject(new Error('x', { cause: { code: 4001 } }))],
  ])('that is dismissed with %s is asked for again only on demand', async (_, dismiss) => {
    const fund = vi.fn(({ address, amount }) => world.chains[0].pay(address, amount));
    const [alice, bob] = await asking(fund.mockImplementationOnce(dismiss));
    expect([stateOf(alice), alice.swap.status.problems, fund.mock.calls.length]).toEqual([
      'dismissed',
      [],
      1,
    ]);
    await Promise.all([alice.swap.retryPayments(), alice.swap.retryPayments()]);
    await world.finish(alice, bob);
    expect([alice.stages, fund.mock.calls.length]).toEqual([['swapped'], 2]);
  });

  test.each([
    ['asking', () => new Promise(() => undefined)],
    ['sent', () => 'a transaction that no node shows yet'],
  ])('that is %s is not made twice', async (state, answer) => {
    const fund = vi.fn(answer);
    const [alice] = await asking(fund);
    await alice.swap.retryPayments();
    expect([stateOf(alice), fund.mock.calls.length]).toEqual([state, 1]);
  });

  test('that was sent, and that no chain shows ten minutes later, can be made again', async () => {
    const fund = vi.fn(() => 'a transaction that the wallet has dropped');
    const [alice] = await asking(fund);
    world.sleep(600_000);
    expect(stateOf(alice)).toBe('unknown');
    await alice.swap.retryPayments();
    expect(fund).toHaveBeenCalledTimes(2);
  });

  test('that arrived and is demanded anew is due, not sent', async () => {
    const [chain] = world.chains;
    const [alice] = await asking(vi.fn(({ address, amount }) => chain.pay(address, amount)));
    chain.mempool = [];
    await alice.act();
    expect(stateOf(alice)).toBe('due');
  });

  test('that failed is a problem, and is not made again if it has arrived after all', async () => {
    const fund = vi.fn(() => Promise.reject({ code: -32603, message: 'No connection' }));
    const [alice] = await asking(fund);
    expect([stateOf(alice), alice.swap.status.problems[0].message]).toEqual([
      'failed',
      expect.stringContaining('No connection'),
    ]);
    const [[{ address, amount }]] = fund.mock.calls;
    world.chains[0].pay(address, amount);
    await alice.swap.retryPayments();
    expect([stateOf(alice), fund.mock.calls.length]).toEqual([undefined, 1]);
  });

  test('can be tried again after a restart, but not once the swap is called off', async () => {
    const fund = vi.fn(() => false);
    const [alice] = await asking(fund);
    await alice.open({ fund });
    await alice.act();
    expect([stateOf(alice), fund.mock.calls.length]).toEqual(['unknown', 1]);
    await alice.swap.retryPayments();
    await alice.swap.cancel();
    await alice.swap.retryPayments();
    expect(fund).toHaveBeenCalledTimes(2);
    await alice.open();
    await expect(alice.swap.retryPayments()).rejects.toThrow('no fund');
  });
});

test('a QR code reads back as its link', () => {
  const uri = `ethereum:0x${'aB'.repeat(20)}@1/transfer?address=0x${'cD'.repeat(20)}&uint256=25000000`;
  const picture = decodeURIComponent(qrCode(uri).src.replace('data:image/svg+xml,', ''));
  const [scale, side] = [4, 4 * Number(/viewBox="0 0 (\d+)/.exec(picture)[1])];
  const pixels = new Uint8ClampedArray(4 * side * side).fill(255);
  for (const [, x, y] of picture.matchAll(/M(\d+),(\d+)/g))
    for (let row = 0; row < scale; row++) {
      const start = 4 * ((scale * y + row) * side + scale * x);
      pixels.fill(0, start, start + 4 * scale);
    }
  expect(jsQR(pixels, side, side).data).toBe(uri);
  expect(() => qrCode('x'.repeat(1501))).toThrow('1500 bytes');
});

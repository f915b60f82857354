// A stored claim may or may not have left. The chains decide whether it is sent again.

import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';

import { Thief } from './support/cheats.js';
import { HOUR } from './support/memory-chain.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';

useFakeClock();
let world;
beforeEach(() => void (world = new MemoryWorld()));
afterEach(() => world.close());

const claimsOf = ({ sent }) => sent.filter(({ kind }) => kind === 'claim');

/** Kills the chooser at that event of its first claim. */
async function crash(event, legs = 1) {
  const [alice, ...others] = await world.start(legs);
  alice.onEvent = (name, spend) => name === event && spend.kind === 'claim' && alice.kill();
  await world.until(() => alice.isDead);
  alice.onEvent = () => undefined;
  return [alice, ...others];
}

describe('a chooser that crashed before the send', () => {
  test('claims if it is back in time', async () => {
    const [alice, bob] = await crash('broadcast');
    await alice.open();
    await world.finish(alice, bob);
    expect([alice.stages, bob.stages]).toEqual([['swapped'], ['swapped']]);
  });

  test.for([
    ['within the margin', 14],
    ['after the counterparty has refunded', 30],
  ])('keeps y and is refunded if it is back %s', async ([, hours]) => {
    const [alice, bob] = await crash('broadcast');
    const thief = new Thief(world, bob);
    world.sleep(hours * HOUR);
    await thief.act();
    await alice.open();
    await world.step();
    expect(alice.status.legs[0]).toMatchObject({
      stage: 'refunding',
      reason: expect.stringContaining('little time'),
    });
    while (!alice.status.finished) await thief.act().then(() => world.step());
    expect([alice.stages, claimsOf(alice)]).toEqual([['refunded'], []]);
  });

  test('holds its claim in a restored copy too', async () => {
    const [alice] = await crash('broadcast');
    const file = alice.swap.recoveryFile();
    world.sleep(30 * HOUR);
    await alice.replaceWallet();
    await alice.swaps.restore(file);
    await world.finish(alice);
    expect([alice.stages, claimsOf(alice)]).toEqual([['refunded'], []]);
  });

  test.for([
    ['its chain cannot be read', ({ view }) => (view.lag = 5), ({ view }) => (view.lag = 0)],
    ['fees would eat it', () => (world.chains[1].fee = 5000), () => (world.chains[1].fee = 1)],
  ])('holds its claim while %s', async ([, spoil, mend]) => {
    const [alice, bob] = await crash('broadcast');
    spoil(alice);
    await alice.open();
    await world.step();
    expect([claimsOf(alice), alice.status.problems.length > 0]).toEqual([[], true]);
    mend(alice);
    await world.finish(alice, bob);
    expect(alice.stages).toEqual(['swapped']);
  });

  test('sends no claim of a batch once one counterparty has refunded', async () => {
    const [alice, bob, carol] = await crash('broadcast', 2);
    await carol.close();
    await world.finish(bob);
    await alice.open();
    await world.finish(alice);
    expect([alice.stages, claimsOf(alice)]).toEqual([['refunded', 'refunded'], []]);
  });
});

describe('a chooser that crashed after the send', () => {
  test('ends with the coins, however late it is back', async () => {
    const [alice, bob] = await crash('sent');
    await world.finish(bob);
    world.sleep(100 * HOUR);
    await alice.open();
    await world.finish(alice);
    expect([alice.stages, bob.stages]).toEqual([['swapped'], ['swapped']]);
  });

  test('holds a claim that no chain shows, and sends it as soon as one shows y', async () => {
    const [alice, bob] = await crash('broadcast');
    await bob.close();
    // It reached a node that told the counterparty, and then dropped it.
    world.chains[1].hasSeenClaim = true;
    world.sleep(30 * HOUR);
    await alice.open();
    await world.step();
    expect(claimsOf(alice)).toEqual([]);
    expect(alice.status.next).toMatchObject({
      action: 'stay',
      text: expect.stringContaining('too late'),
    });

    const thief = new Thief(world, bob, 0);
    await thief.act();
    world.chains[1].forgetSpends();
    await world.finish(alice);
    expect(alice.stages).toEqual(['swapped']);
  });

  test('of one claim of a batch sends the rest, whatever the time', async () => {
    const [alice, ...others] = await crash('sent', 3);
    for (const user of others) await user.close();
    expect(claimsOf(alice)).toHaveLength(1);
    world.sleep(30 * HOUR);
    await alice.open();
    await world.finish(alice);
    expect(alice.stages).toEqual(['swapped', 'swapped', 'swapped']);
  });
});

test('a chooser that sleeps between storing its claim and sending it keeps y', async () => {
  const [alice] = await world.start();
  alice.onEvent = (name) => {
    if (name !== 'wrote' || !alice.revealed) return;
    alice.onEvent = () => undefined;
    world.sleep(30 * HOUR);
  };
  await world.finish(alice);
  expect([alice.stages, claimsOf(alice)]).toEqual([['refunded'], []]);
});

test('a claim that its back end took but does not show is replaced within the margin, also after a restart', async () => {
  const [alice, bob] = await world.start();
  alice.view.hidesMempool = true;
  alice.onEvent = (name) => name === 'sent' && (world.chains[1].fee = 2);
  await world.until(() => claimsOf(alice).length > 0);
  await bob.close();
  world.sleep(14 * HOUR);
  await alice.open();
  await world.finish(alice);
  expect(alice.stages).toEqual(['swapped']);
});

test.for(['crashes', 'sleeps'])(
  'a counterparty that %s before its pre-signature leaves does not send it late',
  async (fate) => {
    const [alice, bob] = await world.start();
    let isLate = false;
    bob.onEvent = (name, state) => {
      if (isLate || name !== 'wrote' || !state.legs[0].rounds[0]?.released) return;
      isLate = true;
      alice.kill();
      world.sleep(80 * HOUR);
      if (fate === 'crashes') bob.kill();
    };
    await world.until(() => isLate);
    await alice.open();
    await alice.act();
    const heard = () => alice.swap.runner.state.legs[0].heard.round.preSignature;
    expect(heard()).toBeUndefined();
    await bob.open();
    await world.step();
    expect([heard(), alice.swap.runner.state.legs[0].heard.quit]).toEqual([undefined, true]);
  },
);

test('a copy does not call a swap cancelled whose blocks its node has pruned', async () => {
  const [alice, bob] = await world.start();
  await world.finish(alice, bob);
  world.boxes.clear();
  world.sleep(100 * HOUR);
  await bob.replaceWallet();
  bob.view.gap = new Error('The node has pruned those blocks.');
  await bob.swaps.restore(bob.files[0]);
  await world.step();
  expect(bob.status).toMatchObject({ finished: false, problems: [bob.view.gap] });
  bob.view.gap = undefined;
  await world.finish(bob);
  expect(bob.stages).toEqual(['swapped']);
});

describe('a store that is rolled back', () => {
  const rollBack = async (user, { records }) => {
    await user.open();
    await swapRecordsOf(user.wallet).update((held) => ({ ...held, records }));
    await user.open();
  };

  test('reveals no y under which a peer that left may hold a pre-signature', async () => {
    const [alice, bob, carol] = await world.start(2);
    await world.until(() => alice.payments.length === 2);
    const unsigned = await alice.backUp();
    const { witness } = alice.swap.runner.state;
    await world.until(() => carol.files.length > 0 && !(carol.saves = false));
    await world.until(() => alice.swap.runner.state.signedAt);
    await carol.swap.cancel();
    await carol.act();
    await rollBack(alice, unsigned);
    await alice.act();
    expect(JSON.stringify(alice.swap.runner.state)).not.toContain(witness);
    await world.finish(alice, bob);
    expect(alice.revealed?.witness).not.toBe(witness);
  });

  test('and fixes other terms does not hide the escrow of a backup', async () => {
    const [alice, bob] = await world.start();
    const offered = await alice.backUp();
    await world.until(() => alice.payments.length > 0);
    const paid = await alice.backUp();
    await bob.close();
    world.sleep(HOUR / 2);
    await rollBack(alice, offered);
    await alice.act();
    for (let k = 0; k < 2; k++) await alice.import(paid);
    expect(alice.swaps.list()).toHaveLength(2);
    await world.finish(alice);
    expect(alice.payments[0].own).toMatchObject([{ spend: { kind: 'refund' } }]);
  });
});

// A batch that goes on without one of its legs.

import { afterEach, beforeEach, expect, test } from 'vitest';

import { Thief } from './support/cheats.js';
import { HOUR } from './support/memory-chain.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';

useFakeClock();
let world;
beforeEach(() => void (world = new MemoryWorld()));
afterEach(() => world.close());

const waits = ({ swap }) => swap.status.legs.map(({ waitingFor }) => waitingFor).join();
const REFUSED = { code: 'invalid-argument' };

test.for([
  ['acceptance', (carol) => carol.kill(), 2, 'cancelled'],
  ['their-readiness', (carol) => (carol.saves = false), 3.3, 'cancelled'],
  ['their-payment', (carol) => (carol.pays = false), 11.2, 'refunding'],
])('a batch that waits for %s says so, and can go on', async ([wait, stall, hours, stage]) => {
  const [alice, bob, carol] = await world.start(2);
  stall(carol);
  await world.step(0);
  if (wait === 'their-readiness') {
    // The other leg is still funding, so only this one's deadline is near.
    expect(alice.swap.status.next.by).toEqual(alice.swap.status.legs[1].waitEnds);
  } else {
    await world.until(() => waits(bob) === 'other-legs');
    expect(waits(alice)).toBe(`other-legs,${wait}`);
  }
  const { waitingFor, waitEnds } = alice.swap.status.legs[1];
  expect(waitingFor).toBe(wait);
  expect(Math.abs((waitEnds - world.began) / HOUR - hours)).toBeLessThan(1);

  await alice.swap.dropLeg(1);
  await expect(alice.swap.dropLeg(0)).rejects.toMatchObject(REFUSED);
  await world.until(() => bob.swap.status.finished && alice.stages[0] === 'swapped');
  expect([bob.stages, alice.stages[1]]).toEqual([['swapped'], stage]);
});

test('a leg that holds our pre-signature cannot use it once it is dropped', async () => {
  const [alice, bob, carol] = await world.start(2);
  const thief = new Thief(world, carol, 0);
  await world.until(() => {
    carol.saves = carol.files.length === 0;
    return waits(alice) === 'other-legs,their-signature';
  });
  const { witness } = alice.swap.runner.state;
  await expect(bob.swap.dropLeg(0)).rejects.toMatchObject(REFUSED);
  await alice.swap.dropLeg(1);
  await world.until(() => alice.revealed);
  expect(alice.revealed).toEqual({ round: 2, witness: expect.not.stringMatching(witness) });
  await world.finish(bob);
  await thief.act();
  world.sleep(100 * HOUR);
  await world.finish(alice);
  expect([alice.stages, bob.stages]).toEqual([['swapped', 'refunded'], ['swapped']]);
});

test('no leg can be dropped once the secret may be out', async () => {
  const [alice] = await world.start(2);
  for (const wrong of [2, -1, 0.5, '0'])
    await expect(alice.swap.dropLeg(wrong)).rejects.toMatchObject(REFUSED);
  await world.until(() => alice.revealed);
  expect(alice.swap.status.legs.map(({ canDrop }) => canDrop)).toEqual([false, false]);
  await expect(alice.swap.dropLeg(1)).rejects.toThrow('may be out');
});

// How a swap that stops early ends, and what each user is told about it.

import { afterEach, beforeEach, describe, expect, test } from 'vitest';

import { checkOffer } from '../src/index.js';
import { Box } from '../src/protocol/box.js';
import { keysOf } from '../src/protocol/keys.js';
import { noticeBox, saltOf, signNotice } from '../src/protocol/notice.js';
import { HOUR } from './support/memory-chain.js';
import { MemoryWorld, useFakeClock, User } from './support/memory-world.js';

useFakeClock();
let world;
beforeEach(() => void (world = new MemoryWorld()));
afterEach(() => world.close());

const addresses = { 'memory:a': 'mine', 'memory:b': 'mine' };
const legOf = ({ swap }) => swap.status.legs[0];
const stopped = (stoppedBy, text) => ({ stoppedBy, reason: expect.stringContaining(text) });

async function latecomer(offer) {
  const user = new User(world);
  await user.open();
  await user.swaps.accept(offer, { addresses });
  world.users.push(user);
  return user;
}

describe('the blame', () => {
  test('for calling off goes to the side that did', async () => {
    const [alice, bob] = await world.start();
    await world.step(0);
    await alice.swap.cancel();
    await world.step(0);
    expect(legOf(alice)).toMatchObject(stopped('you', 'You cancelled'));
    expect(legOf(bob)).toMatchObject(stopped('them', 'has withdrawn'));
  });

  test.for([
    ['save-recovery', 'agreeing', 'did not save the recovery file', 'did not get ready'],
    ['pay', 'funding', 'did not lock your coins', 'did not lock its coins'],
    ['save-recovery', 'signing', 'did not save the second', 'did not sign'],
  ])('for leaving at %s after %s goes to the one who left', async ([action, stage, own, other]) => {
    const [alice, bob] = await world.start();
    bob.pays = action !== 'pay';
    bob.saves = stage !== 'agreeing';
    await world.until(() => {
      bob.saves &&= bob.files.length === 0;
      return bob.status?.next.action === action && (stage !== 'signing' || bob.stages[0] === stage);
    });
    await bob.close();
    world.sleep(20 * HOUR);
    await alice.act();
    await bob.open();
    await bob.act();
    expect(legOf(alice)).toMatchObject(stopped('them', other));
    expect(legOf(bob)).toMatchObject(stopped('you', own));
  });

  test('goes to nobody if one comes back late, before the relay has said what was signed', async () => {
    const [, bob] = await world.start();
    await world.until(() => bob.deposits[0]?.own.length > 0);
    await bob.close();
    world.sleep(20 * HOUR);
    world.isRelaySilent = true;
    await bob.open();
    await bob.act();
    expect(legOf(bob)).toMatchObject({ reason: expect.any(String), stoppedBy: undefined });
  });
});

describe('a swap that is called off with nothing locked', () => {
  async function calledOff(options?) {
    const [alice] = await world.start();
    alice.pays = false;
    await alice.open(options);
    await world.until(() => alice.status?.next.action === 'pay');
    const [payment] = alice.status.next.payments;
    await alice.swap.cancel();
    await alice.act();
    return { alice, payment };
  }

  test('ends at once, and keeps its keys until its lock opens', async () => {
    const { alice } = await calledOff();
    await alice.open();
    const { status, id } = alice.swap;
    expect(status).toMatchObject({ finished: true, next: { action: 'none' } });
    expect([alice.stages, status.watchedUntil > Date.now()]).toEqual([['cancelled'], true]);
    await expect(alice.swaps.remove(id)).rejects.toThrow('may still be on its way');
    world.sleep(100 * HOUR);
    await alice.act();
    expect(alice.status.watchedUntil).toBeUndefined();
    await alice.swaps.remove(id);
  });

  test('still refunds a payment that was in flight', async () => {
    const { alice, payment } = await calledOff();
    world.chains[0].pay(payment.address);
    await alice.act();
    expect(alice.status).toMatchObject({ finished: false, next: { action: 'return' } });
    world.sleep(100 * HOUR);
    await world.finish(alice);
    expect([alice.stages, alice.deposits[0].own[0].spend.kind]).toEqual([['refunded'], 'refund']);
  });

  test('is not finished while its account cannot be emptied', async () => {
    const { alice } = await calledOff();
    alice.onEvent = (name) => {
      if (name === 'prepare') throw new Error('Its fees are too high for now.');
    };
    await alice.act();
    expect(alice.status).toMatchObject({ finished: false, problems: [expect.anything()] });
    alice.onEvent = () => undefined;
    await alice.act();
    expect(alice.status.finished).toBe(true);
  });

  test('is not finished while the wallet may be paying', async () => {
    let dismiss;
    const { alice } = await calledOff({ fund: () => new Promise((_, no) => (dismiss = no)) });
    expect(alice.status.finished).toBe(false);
    dismiss(new Error('Dismissed.'));
    await alice.act();
    expect(alice.status.finished).toBe(true);
  });
});

describe('an offer', () => {
  test('goes to the first who accepted while its maker was away, and the second is told', async () => {
    const [alice, bob] = await world.start();
    const [offer] = alice.swap.offers;
    const carol = await latecomer(offer);
    for (const user of [bob, carol]) await user.act();
    expect(await checkOffer(offer)).toBe('open');
    await world.step(0);
    expect([bob.stages, carol.stages]).toEqual([['funding'], ['cancelled']]);
    expect(legOf(carol).reason).toContain('Someone else accepted');
    expect(await checkOffer(offer)).toBe('taken');
  });

  test('passes over one who accepted and left before its maker was back', async () => {
    const [alice, bob] = await world.start();
    const carol = await latecomer(alice.swap.offers[0]);
    for (const user of [bob, carol]) await user.act();
    await bob.swap.cancel();
    await bob.act();
    await world.step(0);
    expect(carol.stages).toEqual(['funding']);
  });

  test('is accepted by the box of release 0.1.0 alone', async () => {
    const [alice, bob] = await world.start();
    await bob.act();
    await bob.close();
    const salt = saltOf(alice.swap.offers[0]);
    expect(world.boxes.delete(new Box(salt, 'queue', salt).name)).toBe(true);
    await alice.act();
    expect(alice.stages).toEqual(['funding']);
  });

  test('that is withdrawn says so, even once its maker has gone', async () => {
    const [alice, bob] = await world.start();
    await alice.swap.cancel();
    await alice.act();
    await alice.close();
    await bob.act();
    expect(legOf(bob)).toMatchObject({ stage: 'cancelled', ...stopped('them', 'withdrawn') });
    expect(await checkOffer(bob.swap.offers[0])).toBe('withdrawn');
  });

  test('is not closed by a notice that its maker did not sign', async () => {
    const [alice, bob] = await world.start();
    const [offer] = alice.swap.offers;
    const [salt, [{ channel }]] = [saltOf(offer), keysOf('00', 1)];
    const box = noticeBox(salt);
    world.boxes.set(box.name, await box.seal(signNotice({}, salt, channel.secretKey)));
    await bob.act();
    expect([await checkOffer(offer), bob.stages]).toEqual(['open', ['agreeing']]);
  });
});

test('a relay that is down is a problem only for a swap that needs it', async () => {
  const [alice] = await world.start();
  await world.step(0);
  alice.swap.runner.relay.isUnreachable = true;
  expect(alice.swap.status.problems).toMatchObject([{ code: 'unreachable' }]);
  await alice.swap.cancel();
  expect(alice.swap.status.problems).toEqual([]);
});

describe('a restored swap', () => {
  const redirection = { addresses: { 'memory:a': 'new' } };

  test.for([
    ['pays the address that its user names', false, 'new'],
    ['names the first address if the original has been paid', true, 'mine'],
  ])('%s', async ([, isSettled, payout]) => {
    const [alice, bob] = await world.start();
    bob.pays = false;
    await world.until(() => alice.payments.length > 0);
    world.sleep(100 * HOUR);
    if (isSettled) await world.finish(alice);
    await alice.replaceWallet();
    await alice.swaps.restore(alice.files[0], redirection);
    await world.finish(alice);
    expect(legOf(alice)).toMatchObject({ stage: 'refunded', give: { payout } });
    expect(alice.sent.at(-1)).toMatchObject({ kind: 'refund', to: payout });
  });
});

test('only a swap on test chains can be discarded', async () => {
  const [alice] = await world.start();
  const { id, runner } = alice.swap;
  runner.terms[0].chains.theirs.mainnet = true;
  await expect(alice.swaps.discard(id)).rejects.toMatchObject({ code: 'unsafe-terms' });
  runner.terms[0].chains.theirs.mainnet = false;
  await alice.swaps.discard(id);
  expect([alice.swaps.list(), (await alice.backUp()).records]).toEqual([[], {}]);
});

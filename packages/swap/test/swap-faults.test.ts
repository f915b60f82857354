// Honest parties on chains, back ends and stores that misbehave.

import { memoryStore, QuorateError, Wallet } from '@quorate/sdk';
import { describe, expect, test, vi } from 'vitest';

import { pollDelay } from '../src/engine/polling.js';
import { findBitcoin, startBitcoin } from './support/bitcoin.js';
import { startEvm } from './support/evm.js';
import { withholding } from './support/party.js';
import { contentsOf } from './support/wallet.js';
import { bothFunded, coin, eventually, passes, PATIENT, useWorld } from './support/world.js';

vi.setConfig({ maxConcurrency: 10 });

const hasBitcoin = findBitcoin();
const idsOf = ({ sent }) => [...new Set(sent.map(({ id }) => id))];
const hasProblem =
  (pattern) =>
  ({ problems }) =>
    problems.some(({ message }) => pattern.test(message));

test('a batch looks less often, unless a claim is to be made', () => {
  const legs = (length, margin = 21_600) =>
    Array(length).fill({ leg: {}, terms: { offer: { timing: { margin } } } });
  expect([1, 4, 10, 100].map((n) => pollDelay(30_000, legs(n)) / 1000)).toEqual([30, 30, 90, 600]);
  expect(pollDelay(30_000, legs(100, 1200))).toBe(60_000);
  expect(pollDelay(30_000, [...legs(99), { ...legs(1)[0], leg: { revealed: {} } }])).toBe(30_000);
});

describe.skipIf(!hasBitcoin).concurrent('Bitcoin to EVM', PATIENT, () => {
  const world = useWorld(startBitcoin, startEvm);

  /** A party on a real wallet, whose engine is killed around each write and then opened again. */
  async function crashingParty(scenario, moment) {
    const store = memoryStore();
    const life = { armed: false, deaths: 0, reopened: Promise.resolve() };
    let isSpared = false;
    const die = () => {
      life.armed = false;
      life.deaths++;
      life.reopened = party.close().then(async () => {
        if (party.swap?.status.finished) return;
        await party.open();
        life.armed = true;
      });
    };
    const replace = async (expected, next) => {
      if (!life.armed) return store.replace(expected, next);
      if (moment === 'after its effects') {
        const { runner } = party.swap;
        const { seen } = runner;
        const isDue = () => runner.seen !== seen || runner.isFinished || runner.isStopped;
        void eventually(isDue).then(() => runner.seen !== seen && life.armed && die());
        return store.replace(expected, next);
      }
      // The second try at each write gets through, or there would be no progress.
      if (!(isSpared = !isSpared)) await store.replace(expected, next);
      die();
      throw new Error('killed');
    };
    const wallet = await Wallet.open({
      passphrase: 'correct horse',
      store: { read: store.read, replace },
    });
    const party = await scenario.party({ wallet });
    return { party, life };
  }

  test.for(['just before and just after it', 'after its effects'] as const)(
    'both sides are killed at every write, %s, and the swap settles',
    (moment) =>
      world.run(async (scenario) => {
        const crashing = [
          await crashingParty(scenario, moment),
          await crashingParty(scenario, moment),
        ];
        const [alice, bob] = crashing.map(({ party }) => party);
        const { offers } = await alice.swaps.offer(scenario.terms(alice));
        await bob.swaps.accept(offers[0], { addresses: bob.addresses });
        for (const { life } of crashing) life.armed = true;

        const byHand = new Set();
        await eventually(async () => {
          for (const { party } of crashing) {
            // A kill between the write and the callback leaves the payment to the user.
            for (const payment of party.swap?.status.next.payments ?? []) {
              const isSame = ({ address }) => address === payment.address;
              if (party.asked.some(isSame)) continue;
              byHand.add(payment.address);
              party.asked.push(payment);
              await world.pay(payment);
            }
          }
          return crashing.every(({ party }) => party.swap?.status.finished);
        });
        for (const { life } of crashing) {
          life.armed = false;
          await life.reopened;
          expect(life.deaths).toBeGreaterThan(6);
        }
        await scenario.expectSwapped(alice, bob);
        expect(alice.asked.map(({ purpose }) => purpose)).toEqual(['gas', 'escrow']);
        expect(bob.asked.map(({ purpose }) => purpose)).toEqual(['escrow']);
        expect(byHand.size === 0).toBe(moment === 'after its effects');
      }),
  );

  test('a store that fails holds back the first claim, but not the answer to one', () =>
    world.run(async (scenario) => {
      const isFull = { chooser: true, counterparty: true };
      const onWrite = ({ role, legs }) => {
        if (legs[0].revealed && isFull[role])
          throw new QuorateError('storage-failed', 'The disk is full.');
      };
      const [alice, bob] = await scenario.start({ onWrite }, { onWrite });
      await eventually(() => alice.swap.runner.failure);
      expect([alice.sent, alice.state.legs[0].revealed]).toEqual([[], undefined]);
      isFull.chooser = false;
      await eventually(async () => (await bob.received(world.nodes[0])) > 0n);
      isFull.counterparty = false;
      await scenario.expectSwapped(alice, bob);
    }));

  test('y stays secret until every claim of a batch is prepared', () =>
    world.run(async (scenario) => {
      let broken;
      const override = (chain) => ({
        prepare: async (escrow, intent, terms) => {
          if (intent.kind === 'claim' && (broken ??= intent.deposit.id) === intent.deposit.id)
            throw new Error('503');
          return chain.prepare(escrow, intent, terms);
        },
      });
      const [alice, ...others] = await scenario.start({ override }, [{}, {}]);
      await alice.swap.until(hasProblem(/could not be prepared/));
      await passes(alice);
      expect([alice.sent, alice.stages]).toEqual([[], ['signing', 'signing']]);
      expect(JSON.stringify(alice.state)).not.toContain('"claim ');
      expect(await contentsOf(alice.swap.recoveryFile())).not.toContain(alice.state.witness);
      broken = 'none';
      await scenario.expectEnd(alice, ['swapped', 'swapped'], [0, 2]);
      for (const bob of others) await scenario.expectEnd(bob, 'swapped', [1, 0]);
    }));

  test('a claim is built and sent while its chain cannot be read', () =>
    world.run(async (scenario) => {
      let isBlind = false;
      const read = (chain, name) => (argument) =>
        isBlind ? Promise.reject(new Error('429')) : chain[name](argument);
      const override = (chain) =>
        chain.id === world.nodes[0].chain.id && {
          tip: read(chain, 'tip'),
          deposits: read(chain, 'deposits'),
        };
      let isOver = false;
      const onWrite = ({ legs }) => (isBlind = legs[0].revealed !== undefined && !isOver);
      const [alice, bob] = await scenario.start({ onWrite }, { override });
      await eventually(() => bob.state.legs[0].deposits.own);
      bob.muted = true;
      await eventually(() => isBlind && bob.sent.some(({ fee }) => fee));
      await passes(bob, 1);
      expect(bob.swap.status.legs[0].take.state).toBe('unknown');
      // The first broadcast was lost, so only the stored claim can pay it now.
      bob.muted = false;
      bob.sent.length = 0;
      await eventually(async () => (await bob.received(world.nodes[0])) > 0n);
      [isBlind, isOver] = [false, true];
      await scenario.expectSwapped(alice, bob);
    }));

  test('claimed coins are paid out while a stray payment waits for its refund', () =>
    world.run(async (scenario) => {
      const [bitcoin, evm] = world.nodes;
      const [alice, bob] = await scenario.start();
      const escrow = () => alice.asked.find(({ purpose }) => purpose === 'escrow');
      await eventually(escrow);
      await world.pay({ ...escrow()!, amount: coin(bitcoin) / 2n });
      await scenario.expectEnd(bob, 'swapped', [1, 0]);
      await eventually(async () => (await alice.received(evm)) > 0n);
      expect(alice.stages).toEqual(['refunding']);
      await scenario.lockOpens(alice);
      await scenario.expectEnd(alice, 'swapped', [0.5, 1]);
    }));

  test('an offer that could not be stored leaves no swap behind', () =>
    world.run(async (scenario) => {
      const alice = await scenario.party({
        onWrite: () => Promise.reject(new Error('The disk is full.')),
      });
      await expect(alice.swaps.offer(scenario.terms(alice))).rejects.toThrow('disk is full');
      expect(alice.swaps.list()).toEqual([]);
    }));

  test('back ends that fail one call in eight only slow the swap down', () =>
    world.run(async (scenario) => {
      let [calls, isFlaky] = [0, false];
      const override = (chain) =>
        Object.fromEntries(
          ['tip', 'deposits', 'requiredPayment', 'prepare', 'broadcast'].map((name) => [
            name,
            (...args) =>
              isFlaky && (calls = (calls * 1103 + 12_345) % 65_537) % 8 === 0
                ? Promise.reject(new Error('503'))
                : chain[name](...args),
          ]),
        );
      const [alice, bob] = await scenario.start({ override }, { override });
      isFlaky = true;
      await scenario.expectSwapped(alice, bob);
      expect([alice, bob].map(({ seen }) => seen.some(hasProblem(/503/)))).toEqual([true, true]);
    }));

  test('nothing is paid while a back end lags, nor paid again when it forgets a deposit', () =>
    world.run(async (scenario) => {
      const view = { stale: false, forgets: false };
      const override = (chain) => ({
        tip: async () => ({ ...(await chain.tip()), stale: view.stale }),
        deposits: async (escrow) => (view.forgets ? { found: [] } : chain.deposits(escrow)),
      });
      let isNew = true;
      const onWrite = ({ legs: [leg] }) => {
        if (leg.locks && !leg.heard.ready) view.stale = true;
        if (leg.deposits.own && isNew) [view.forgets, isNew] = [true, false];
      };
      const [alice, bob] = await scenario.start({ override, onWrite });
      await eventually(() => alice.state.legs[0].heard?.ready && alice.state.recoverySaved);
      await passes(alice);
      expect(alice.swap.status).toSatisfy(hasProblem(/lagging/));
      expect(alice.asked.filter(({ purpose }) => purpose === 'escrow')).toEqual([]);
      view.stale = false;
      await eventually(() => view.forgets);
      await passes(alice, 3);
      expect(alice.swap.status.next).toMatchObject({ action: 'stay', payments: [] });
      view.forgets = false;
      await scenario.expectSwapped(alice, bob);
    }));
});

describe.skipIf(!hasBitcoin)('EVM to Bitcoin', PATIENT, () => {
  const world = useWorld(startEvm, startBitcoin);

  /** A swap in which the chooser has made its claim, which has not got through to the node. */
  async function aboutToClaim(scenario) {
    let hasRevealed = false;
    const onWrite = ({ legs }) => {
      if (hasRevealed || !legs[0].revealed) return;
      hasRevealed = alice.muted = true;
      alice.sent.length = 0;
    };
    const [alice, bob] = await scenario.start({ onWrite });
    await eventually(() => hasRevealed && alice.sent.length > 0);
    return [alice, bob];
  }

  /** The same once the lock has opened, with the counterparty's refund made as well. */
  async function racing(scenario) {
    const [alice, bob] = await aboutToClaim(scenario);
    bob.muted = true;
    await scenario.lockOpens(bob);
    await eventually(() => bob.sent.length > 0);
    return [alice, bob];
  }

  const bitcoin = () => world.nodes[1];
  const spendOf = ({ swap }, side) => swap.runner.viewOf(0).pinned(side)?.spend;

  test('once y is out, stored claims go before any read, and the legs take turns at being read', () =>
    world.run(async (scenario) => {
      const log = [];
      let isLimited = false;
      const override = (chain) =>
        chain.id === bitcoin().chain.id && {
          deposits: (escrow) => {
            log.push(String(escrow.claimer));
            return isLimited ? Promise.reject(new Error('429')) : chain.deposits(escrow);
          },
          broadcast: async (transaction) => {
            log.push('broadcast');
            if (!isLimited) await chain.broadcast(transaction);
          },
        };
      const onWrite = ({ legs }) => (isLimited ||= legs[0].revealed && !log.includes('broadcast'));
      const [alice, ...others] = await scenario.start({ override, onWrite }, [{}, {}]);
      await eventually(() => log.includes('broadcast'));
      const { next, legs } = alice.swap.status;
      expect(legs[0].take.opens - next.by).toBeGreaterThan(5.9 * 3_600_000);
      await alice.swap.runner.change((draft) => (draft.published = true));
      await alice.close();
      log.length = 0;
      await alice.open();
      await eventually(() => log.length >= 8);
      const [first, second] = log.slice(2);
      const sends = ['broadcast', 'broadcast'];
      expect(log.slice(0, 8)).toEqual([...sends, first, second, ...sends, second, first]);
      isLimited = false;
      await scenario.expectEnd(alice, ['swapped', 'swapped'], [0, 2]);
      for (const bob of others) await scenario.expectEnd(bob, 'swapped', [1, 0]);
    }));

  describe.concurrent('at the deadline', () => {
    test('a claim beats the refund, and the counterparty claims in the gap', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await racing(scenario);
        const [refund] = bob.sent;
        // The engine would not send it this late.
        await bitcoin().chain.broadcast(alice.sent.at(-1));
        alice.muted = false;
        await eventually(() => spendOf(bob, 'own')?.depth > 0);
        await expect(bitcoin().chain.broadcast(refund)).rejects.toThrow();
        bob.muted = false;
        await scenario.expectSwapped(alice, bob);
      }));

    test('a refund beats the claim, with no endless retries after the peer has spent', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await racing(scenario);
        bob.muted = false;
        await scenario.expectEnd(bob, 'refunded', [0, 1]);
        await passes(alice);
        alice.muted = false;
        alice.sent.length = 0;
        await passes(alice);
        expect([alice.sent, alice.swap.status.next.action]).toEqual([[], 'return']);
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, 'refunded', [1, 0]);
      }));

    test('the expiry of a time lock does not go undetected by an engine that was closed', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await scenario.start({}, withholding);
        await bob.swap.until(bothFunded);
        await Promise.all([alice.close(), bob.close()]);
        await scenario.lockOpens(bob);
        await scenario.lockOpens(alice);
        await Promise.all([alice.open(), bob.open()]);
        await scenario.expectEnd(alice, 'refunded', [1, 0]);
        await scenario.expectEnd(bob, 'refunded', [0, 1]);
      }));

    test('a counterparty that sleeps through both locks is told that it has lost', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await aboutToClaim(scenario);
        const { next } = bob.swap.status;
        expect(next.text).toMatch(/may lose your coins/);
        expect(next.by!.getTime()).toBeLessThan(bob.swap.status.legs[0].take.opens!.getTime());
        await bob.close();
        alice.muted = false;
        await scenario.expectEnd(alice, 'swapped', [0, 1]);
        // An honest engine leaves the deposit to its owner, so this one is kept from seeing its gain.
        alice.traits.override = ({ id }) =>
          id === bitcoin().chain.id && { deposits: async () => ({ found: [] }) };
        const file = alice.swap.recoveryFile();
        await scenario.lockOpens(alice);
        await alice.restore(file);
        await eventually(() => spendOf(alice, 'own')?.depth > 1);
        await bob.open();
        await scenario.expectEnd(bob, 'lost', [0, 0]);
      }));
  });

  test('a negotiated fee cannot fall below the minimum, and a bumped claim is recognised', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await aboutToClaim(scenario);
      await world.pause();
      await bob.close();
      alice.muted = false;
      await eventually(() => spendOf(alice, 'theirs'));
      await bitcoin().spikeFees(20);
      await bitcoin().mine();
      expect(await alice.received(bitcoin())).toBe(0n);
      world.mining = true;
      await alice.swap.finished();
      expect(idsOf(alice).length).toBeGreaterThan(1);
      await bitcoin().spikeFees(1);
      await bob.open();
      await scenario.expectSwapped(alice, bob);
    }));

  test('a replacement whose broadcast failed is sent again while the old claim is pending', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await aboutToClaim(scenario);
      await world.pause();
      alice.muted = false;
      await eventually(() => spendOf(alice, 'theirs'));
      const { chain } = bitcoin();
      const [old] = idsOf(alice);
      const broadcast = vi.spyOn(chain, 'broadcast').mockRejectedValue(new Error('503'));
      await bitcoin().spikeFees(20);
      await eventually(() => idsOf(alice).length > 1);
      await passes(alice);
      const { id } = alice.sent.at(-1);
      expect(id).not.toBe(old);
      broadcast.mockRestore();
      alice.sent.length = 0;
      await passes(alice, 4);
      expect(alice.sent.map((each) => each.id)).toEqual([id]);
      await bitcoin().spikeFees(1);
      world.mining = true;
      await scenario.expectSwapped(alice, bob);
    }));

  test.for([
    ['never released', withholding, false],
    ['released', {}, true],
  ])('a refund is in a hurry only if a pre-signature is out: %s', ([, traits, isContested]) =>
    world.run(async (scenario) => {
      const deadlines = [];
      const override = (chain) => ({
        prepare: (escrow, intent, terms) => {
          if (intent.kind === 'refund') deadlines.push(terms.secondsLeft);
          return chain.prepare(escrow, intent, terms);
        },
      });
      const idle = (chain) => chain.id === bitcoin().chain.id && { prepare: async () => undefined };
      const [alice, bob] = await scenario.start({ override: idle }, { ...traits, override });
      await eventually(() => bob.state.legs[0].rounds[0]?.[isContested ? 'released' : 'saved']);
      await alice.close();
      await scenario.lockOpens(bob);
      await scenario.expectEnd(bob, 'refunded', [0, 1]);
      expect(new Set(deadlines.map(Number.isFinite))).toEqual(new Set([isContested]));
    }),
  );

  test('a refund whose fee is too low is bumped', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start({}, withholding);
      await bob.swap.until(bothFunded);
      await alice.swap.until(bothFunded);
      await world.pause();
      await scenario.lockOpens(bob);
      await eventually(() => spendOf(bob, 'own'));
      await bitcoin().spikeFees(20);
      await bitcoin().mine();
      expect(await bob.received(bitcoin())).toBe(0n);
      world.mining = true;
      await scenario.expectEnd(bob, 'refunded', [0, 1]);
      expect(idsOf(bob).length).toBeGreaterThan(1);
      await bitcoin().spikeFees(1);
      await scenario.lockOpens(alice);
      await scenario.expectEnd(alice, 'refunded', [1, 0]);
    }));

  test('y stays secret while fees would eat the claim', () =>
    world.run(async (scenario) => {
      let isDear = false;
      const override = (chain) => ({
        minimum: async () => (isDear ? 10n ** 30n : chain.minimum()),
      });
      const [alice, bob] = await scenario.start({ override });
      isDear = true;
      await alice.swap.until(hasProblem(/would eat the claim/));
      expect(alice.state.legs[0].revealed).toBeUndefined();
      isDear = false;
      await scenario.expectSwapped(alice, bob);
    }));

  test('a lock that is undone after the swap was given up comes back from the account', () =>
    world.run(async (scenario) => {
      const [evm] = world.nodes;
      const pays = ({ purpose, amount }) => (purpose === 'gas' ? amount : 0n);
      const [alice, bob] = await scenario.start({}, { pays });
      await eventually(() => alice.state.legs[0].deposits.own);
      await world.pause();
      await Promise.all([alice.swap.cancel(), bob.close()]);
      const [{ depth }] = (await evm.chain.deposits(alice.swap.runner.viewOf(0).escrow('own')))
        .found;
      await evm.reorg(depth, { keepTransactions: false });
      world.mining = true;
      await scenario.lockOpens(alice);
      await eventually(async () => (await alice.received(evm)) > 0n);
      expect(await alice.received(evm)).toBeGreaterThan((coin(evm) * 499n) / 500n);
    }));

  test('reorganisations undo both deposits and then both claims, and the swap settles', () =>
    world.run(async (scenario) => {
      const [evm] = world.nodes;
      let isHeld = true;
      const onWrite = ({ legs }) => isHeld && withholding.onWrite({ legs });
      const [alice, bob] = await scenario.start({}, { onWrite });
      await eventually(() => bob.state.legs[0].rounds[0]?.preSignatures.own);
      await world.pause();
      await Promise.all([alice.close(), bob.close()]);
      const depthOf = async (node, side) =>
        (await node.chain.deposits(alice.swap.runner.viewOf(0).escrow(side))).found[0].depth;
      // The lock is lost for good, and only the chooser's engine can send it again.
      await evm.reorg(await depthOf(evm, 'own'), { keepTransactions: false });
      await bitcoin().reorg(await depthOf(bitcoin(), 'theirs'), { keepTransactions: true });
      isHeld = false;
      await Promise.all([alice.open(), bob.open()]);
      await Promise.all([passes(alice, 3), passes(bob, 3)]);
      expect([alice, bob].map(({ stages }) => stages[0])).toEqual(['signing', 'signing']);
      expect(bob.state.legs[0].rounds[0].released).toBeUndefined();

      for (const node of world.nodes) await node.mine(2);
      await eventually(() => spendOf(alice, 'theirs') && bob.state.legs[0].revealed);
      await passes(bob);
      for (const [node, party] of [
        [bitcoin(), alice],
        [evm, bob],
      ]) {
        await node.mine();
        await eventually(() => spendOf(party, 'theirs')?.depth === 1);
        await node.reorg(1, { keepTransactions: false });
        expect(await party.received(node)).toBeLessThanOrEqual(0n);
      }
      world.mining = true;
      await scenario.expectSwapped(alice, bob);
      expect([alice, bob].map(({ asked }) => asked.length)).toEqual([1, 2]);
    }));
});

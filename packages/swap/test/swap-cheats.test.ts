// A cheat is the real engine, with its state changed before it acts or with a chain that lies to it.

import * as adaptor from '@quorate/sdk/adaptor';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { describe, expect, test, vi } from 'vitest';

import { contextOf } from '../src/engine/adaptor.js';
import { decodeOffer } from '../src/protocol/offer.js';
import { startRelay } from '../src/relay.js';
import { findBitcoin, findLitecoin, startBitcoin, startLitecoin } from './support/bitcoin.js';
import { withholding } from './support/party.js';
import { contentsOf } from './support/wallet.js';
import { eventually, givenUp, PATIENT, useWorld } from './support/world.js';

vi.setConfig({ maxConcurrency: 30 });

const hasNodes = [findBitcoin(), findLitecoin()].every(Boolean);
const reasonOf = async ({ swap }) =>
  (await swap.until(givenUp)).legs.find(({ reason }) => reason).reason;
const hasSigned = ({ state }) =>
  state.legs[0].rounds.some(({ preSignatures }) => preSignatures.own);

/** Changes the first leg once, as soon as its terms are fixed. */
function onAgreeing({ parties }, change) {
  let done = false;
  return {
    async onWrite({ legs: [leg] }) {
      // An engine that minds its own false terms must not withdraw them before they are read.
      if (leg.dropped) await eventually(() => parties.some(({ swap }) => givenUp(swap.status)));
      if (done || !leg.locks) return;
      done = true;
      await change(leg, leg.rounds[0]);
    },
  };
}

describe.skipIf(!hasNodes)('Bitcoin to Litecoin', PATIENT, () => {
  const world = useWorld(startBitcoin, startLitecoin);
  const isOn = (chain, k) => chain.id === world.nodes[k].chain.id;
  const misSigning = (k) => ({
    override: (chain) => isOn(chain, k) && { digest: (...args) => chain.digest(...args).reverse() },
  });
  /** Pays half, and passes it off as the whole. */
  const underpaying = (k) => ({
    pays: ({ amount }) => amount / 2n,
    override: (chain) =>
      isOn(chain, k) && {
        deposits: async (escrow) => ({
          found: (await chain.deposits(escrow)).found.map((deposit) => ({
            ...deposit,
            amount: escrow.amount,
          })),
        }),
      },
  });

  describe.concurrent('a counterparty', () => {
    test('that never funds gets no pre-signature, and the rest of the batch settles', () =>
      world.run(async (scenario) => {
        const [alice, bob, mallory] = await scenario.start({}, [{}, { pays: () => 0n }]);
        await alice.swap.until(
          ({ legs }) => legs[0].stage === 'signing' && legs[1].give.state === 'funded',
        );
        const { terms, state } = alice.swap.runner;
        const { pace } = world.nodes[1].chain;
        const ticksLeft = Math.floor((terms[1].schedule.funded * pace.drift) / pace.tick);
        await world.reach(
          scenario,
          world.nodes[1],
          state.legs[1].locks!.theirs.locktime - ticksLeft,
        );
        expect(await reasonOf(alice)).toMatch(/did not lock its coins/);
        await scenario.expectEnd(bob, 'swapped', [1, 0]);
        await alice.swap.until(({ legs }) => legs[0].stage === 'swapped');
        expect(mallory.state.legs[0].heard!.round!.preSignature).toBeUndefined();
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, ['swapped', 'refunded'], [1, 1]);
      }));

    test('that funds too little gets no pre-signature', () =>
      world.run(async (scenario) => {
        const [alice, mallory] = await scenario.start({}, underpaying(1));
        expect(await reasonOf(alice)).toMatch(/paid too little/);
        await mallory.close();
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, 'refunded', [1, 0]);
        expect(hasSigned(alice)).toBe(false);
      }));

    test('that withholds its pre-signature burns y, and cannot claim when the rest settle', () =>
      world.run(async (scenario) => {
        const [alice, bob, carol, mallory] = await scenario.start({}, [{}, {}, withholding]);
        await eventually(() => hasSigned(mallory));
        await eventually(() =>
          alice.state.legs.slice(0, 2).every(({ rounds }) => rounds[0].preSignatures.theirs),
        );
        const burnt = alice.state.witness!;
        await alice.swap.runner.change((draft) => (draft.signedAt! -= 1000 * draft.patience));
        expect(await reasonOf(alice)).toMatch(/held up the batch/);
        for (const party of [bob, carol]) await scenario.expectEnd(party, 'swapped', [1, 0]);
        await alice.swap.until(({ legs }) =>
          legs.slice(0, 2).every(({ stage }) => stage === 'swapped'),
        );
        const { revealed, rounds } = bob.state.legs[0];
        expect([revealed!.round, rounds.length]).toEqual([2, 2]);
        expect(await contentsOf(bob.lastFile)).toContain(rounds[1].preSignatures.theirs);
        expect(JSON.stringify(alice.state)).not.toContain(burnt);

        // With the y that is now public, the pre-signature that it holds makes a claim that the node refuses.
        const [view] = mallory.swap.runner.viewsOf();
        const { chains, keys } = view.terms;
        const preSignature = fromHex(view.leg.rounds[0].preSignatures.theirs!);
        const signature = await adaptor.adapt({
          curve: 'secp256k1',
          preSignature,
          witness: fromHex(revealed!.witness),
        });
        const to = mallory.addresses[chains.theirs.id];
        const claim = {
          kind: 'claim',
          deposit: view.pinned('theirs')!,
          claimerKey: keys.claimer.secretKey,
          signature,
          recovery: 0,
          to,
        } as const;
        const terms = { tip: view.seen.tips.theirs!, secondsLeft: 3600, previous: undefined };
        const theft = await chains.theirs.prepare(view.escrow('theirs'), claim, terms);
        await expect(chains.theirs.broadcast(theft!)).rejects.toThrow(/failed to validate input/);

        await scenario.lockOpens(mallory);
        await scenario.expectEnd(mallory, 'refunded', [0, 1]);
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, ['swapped', 'swapped', 'refunded'], [1, 2]);
      }));

    test('that sends a false pre-signature never sees y', () =>
      world.run(async (scenario) => {
        const [alice, mallory] = await scenario.start({}, misSigning(1));
        expect(await reasonOf(alice)).toMatch(/false pre-signature/);
        expect([alice.state.witness, alice.sent]).toEqual([undefined, []]);
        await mallory.close();
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, 'refunded', [1, 0]);
      }));

    test('that sends one key twice is turned away', () =>
      world.run(async (scenario) => {
        const [alice, mallory] = [await scenario.party(), await scenario.party()];
        const { offers } = await alice.swaps.offer(scenario.terms(alice));
        await mallory.swaps.accept(offers[0], { addresses: mallory.addresses });
        const { keys } = mallory.swap.runner.terms[0];
        keys.claimer = keys.funder;
        expect(await reasonOf(alice)).toMatch(/in use already/);
        await scenario.expectEnd(alice, 'cancelled', [0, 0]);
        expect(alice.asked).toEqual([]);
      }));
  });

  describe.concurrent('a chooser', () => {
    test('that sends a false pre-signature gets none back', () =>
      world.run(async (scenario) => {
        const [mallory, bob] = await scenario.start(misSigning(0));
        expect(await reasonOf(bob)).toMatch(/false pre-signature/);
        await mallory.close();
        await scenario.lockOpens(bob);
        await scenario.expectEnd(bob, 'refunded', [0, 1]);
        expect(hasSigned(bob)).toBe(false);
      }));

    test('that funds too little is not paid', () =>
      world.run(async (scenario) => {
        const [, bob] = await scenario.start(underpaying(0));
        expect(await reasonOf(bob)).toMatch(/paid too little/);
        await scenario.expectEnd(bob, 'cancelled', [0, 0]);
        expect(bob.asked).toEqual([]);
      }));

    const otherStatement = async (leg, number) =>
      toHex(
        (
          await adaptor.createStatement({
            context: contextOf(decodeOffer(leg.offer).batch, number),
          })
        ).statement,
      );
    const flipped = (hex) => hex.slice(0, -1) + (hex.endsWith('0') ? '1' : '0');
    const { lock, proof } = { lock: /time locks are unsafe/, proof: /false proof/ };
    test.each([
      ['a false proof of y', proof, (_, round) => (round.statement = flipped(round.statement))],
      [
        'Z of another y',
        proof,
        async (leg, round) => (round.statement = await otherStatement(leg, 1)),
      ],
      [
        'a false proof of its Z',
        proof,
        (_, { bindings }) => (bindings.chooser = flipped(bindings.chooser)),
      ],
      [
        'its Z with no proof',
        proof,
        (_, { bindings }) => (bindings.chooser = bindings.counterparty),
      ],
      [
        "a false Z of the counterparty's key",
        proof,
        (_, { bindings }) => (bindings.counterparty = bindings.chooser),
      ],
      ["another round's proofs", proof, (_, round) => (round.number = 2)],
      ['too many rounds', /too many rounds/, (_, round) => (round.number = 9)],
      ['its own lock too soon', lock, ({ locks }) => (locks.own.locktime = locks.own.since + 400)],
      ['its own lock as a date long past', lock, ({ locks }) => (locks.own.locktime = 500_000_001)],
      ["the counterparty's lock in the past", lock, ({ locks }) => (locks.theirs.locktime = 0)],
      [
        'both locks years away',
        lock,
        ({ locks }) => ((locks.theirs.locktime += 1e5), (locks.own.locktime += 2e6)),
      ],
    ])('that sends %s is not paid', (_, reason, change) =>
      world.run(async (scenario) => {
        const [, bob] = await scenario.start(onAgreeing(scenario, change));
        expect(await reasonOf(bob)).toMatch(reason);
        await scenario.expectEnd(bob, 'cancelled', [0, 0]);
        expect(bob.asked).toEqual([]);
      }),
    );

    test("that sends the counterparty's own key is not paid", () =>
      world.run(async (scenario) => {
        const reflect = onAgreeing(scenario, ({ peerKeys }) => {
          const { keys } = scenario.parties.find((party) => party.traits === reflect)!.swap.runner
            .terms[0];
          keys.claimer = { ...keys.claimer, publicKey: fromHex(peerKeys.funder) };
        });
        const [, bob] = await scenario.start(reflect);
        expect(await reasonOf(bob)).toMatch(/in use already/);
        await scenario.expectEnd(bob, 'cancelled', [0, 0]);
        expect(bob.asked).toEqual([]);
      }));
  });

  describe.concurrent('the relay', () => {
    const round = (leg) => leg.rounds[0];
    /** Starts a swap, and does something to the relay before the effects of one party's step. */
    async function interrupt(scenario, role, isReached, work) {
      let done;
      const onWrite = (state) =>
        state.role === role && isReached(state.legs[0]) && (done ??= work(scenario.relay));
      const parties = await scenario.start({ onWrite }, { onWrite });
      await eventually(() => done !== undefined);
      await done;
      return parties;
    }
    const lose = (relay) => relay.close();
    const SIGNING = [
      ['both have paid', 'counterparty', (leg) => leg.deposits.own],
      ['the chooser has pre-signed', 'chooser', (leg) => round(leg)?.preSignatures.own],
      ['the counterparty has pre-signed', 'counterparty', (leg) => round(leg)?.released],
    ] as const;

    test('is lost before any payment, and nothing is paid', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await interrupt(scenario, 'counterparty', (leg) => leg.ready, lose);
        await scenario.lockOpens(bob);
        for (const party of [alice, bob]) await scenario.expectEnd(party, 'cancelled', [0, 0]);
        expect([alice.asked, bob.asked]).toEqual([[], []]);
      }));

    test('is lost once the chooser has paid, and it is refunded', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await interrupt(scenario, 'chooser', (leg) => leg.deposits.own, lose);
        await bob.swap.until(({ relayConnected }) => !relayConnected);
        await scenario.lockOpens(bob);
        await scenario.expectEnd(bob, 'cancelled', [0, 0]);
        await scenario.lockOpens(alice);
        await scenario.expectEnd(alice, 'refunded', [1, 0]);
      }));

    test.each(SIGNING)('is lost once %s, and both are refunded', (_, role, isReached) =>
      world.run(async (scenario) => {
        const [alice, bob] = await interrupt(scenario, role, isReached, lose);
        await scenario.expectRefunded(alice, bob);
      }),
    );

    test('is lost once y is revealed, and the swap settles', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await interrupt(scenario, 'chooser', (leg) => leg.revealed, lose);
        await scenario.expectSwapped(alice, bob);
      }));

    test('restarts with no memory, and the swap settles', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await interrupt(
          scenario,
          SIGNING[2][1],
          SIGNING[2][2],
          async (relay) => {
            await relay.close();
            scenario.relay = await startRelay({ port: Number(new URL(relay.url).port) });
          },
        );
        await scenario.expectSwapped(alice, bob);
      }));
  });
});

// Swaps between honest parties, on real nodes.

import { describe, expect, test } from 'vitest';

import { readOffer } from '../src/index.js';
import { findBitcoin, findLitecoin, startBitcoin, startLitecoin } from './support/bitcoin.js';
import { startEvm } from './support/evm.js';
import { withholding } from './support/party.js';
import {
  bothFunded,
  coin,
  eventually,
  givenUp,
  passes,
  PATIENT,
  useWorld,
} from './support/world.js';

const hasNodes = [findBitcoin(), findLitecoin()].every(Boolean);
const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe.skipIf(!hasNodes).concurrent('Bitcoin to Litecoin', PATIENT, () => {
  const world = useWorld(startBitcoin, startLitecoin);

  test('settles, with one side on Esplora', () =>
    world.run(async (scenario) => {
      const chains = await Promise.all(world.nodes.map((node) => node.connect({ esplora: true })));
      const [alice, bob] = await scenario.start({}, { chains });
      await scenario.expectSwapped(alice, bob);
      for (const { asked, seen } of [alice, bob]) {
        expect(asked.map(({ purpose }) => purpose)).toEqual(['escrow']);
        const stages = [...new Set(seen.map(({ legs }) => legs[0].stage))];
        expect(stages.slice(-4)).toEqual(['funding', 'signing', 'claiming', 'swapped']);
      }
    }));

  test('a batch of 10 settles under one y and one proof of Z', () =>
    world.run(async (scenario) => {
      const [alice, ...others] = await scenario.start({}, Array(10).fill({}));
      await scenario.expectEnd(alice, Array(10).fill('swapped'), [0, 10]);
      for (const bob of others) await scenario.expectEnd(bob, 'swapped', [1, 0]);
      const legs = others.map(({ state }) => state.legs[0]);
      expect(new Set(legs.map(({ revealed }) => revealed!.witness)).size).toBe(1);
      expect(new Set(legs.map(({ rounds }) => rounds[0].bindings.chooser)).size).toBe(1);
      expect(new Set(alice.asked.map(({ address }) => address)).size).toBe(10);
    }));

  test('nothing is funded before the recovery file is saved, and a user may pay by hand', () =>
    world.run(async (scenario) => {
      const [alice, bob] = [await scenario.party(), await scenario.party()];
      await alice.close();
      await alice.open({ fund: undefined, onChange: undefined });
      const swap = await alice.swaps.offer(scenario.terms(alice));
      expect(swap.status.next).toMatchObject({
        action: 'share-offer',
        by: readOffer(swap.offers[0]).expires,
      });
      expect(() => swap.recoveryFile()).toThrow(failure('invalid-argument', 'save-recovery'));
      await bob.swaps.accept(`https://wallet.example/#${swap.offers[0]}\r\n`, {
        addresses: bob.addresses,
      });
      await eventually(() => alice.state.legs[0].heard?.ready);
      await passes(alice);
      expect(swap.status.next).toMatchObject({ action: 'save-recovery', payments: [] });
      await expect(alice.swaps.remove(swap.id)).rejects.toEqual(
        failure('invalid-argument', 'not ended'),
      );

      await expect(swap.confirmRecoverySaved()).rejects.toEqual(
        failure('invalid-argument', 'No recovery file'),
      );
      swap.recoveryFile();
      await swap.confirmRecoverySaved();
      const { next } = await swap.until((status) => status.next.action === 'pay');
      expect(next.text).toBe(
        `Pay exactly 1 ${world.nodes[0].chain.symbol} to ${next.payments[0].address}, once.`,
      );
      expect(bob.asked).toEqual([]);
      await world.pay(next.payments[0]);
      await scenario.expectSwapped(alice, bob);
      await alice.swaps.remove(swap.id);
      expect(alice.swaps.list()).toEqual([]);
    }));

  test('dust, unsafe times, main networks and bad addresses are refused before funding', () =>
    world.run(async (scenario) => {
      const [btc, ltc] = world.nodes.map(({ chain }) => chain.id);
      const [alice, bob] = [await scenario.party(), await scenario.party()];
      const { relay, addresses } = scenario.terms(alice);
      const trade = {
        give: { chain: btc, amount: 10n ** 8n },
        take: { chain: ltc, amount: 10n ** 8n },
      };
      const offer = (changes = {}) => alice.swaps.offer({ relay, addresses, ...trade, ...changes });
      for (const [changes, code, text] of [
        [{ give: { chain: btc, amount: 546n } }, 'unsafe-terms', 'Fees would eat'],
        [{ take: { chain: ltc, amount: 546n } }, 'unsafe-terms', 'Fees would eat'],
        [{ give: { chain: btc, amount: 1e8 } }, 'invalid-argument', 'bigint'],
        [{ take: { chain: 'eip155:1', amount: 10n ** 18n } }, 'unknown-chain', 'eip155:1'],
        [{ addresses: { [btc]: addresses[btc] } }, 'invalid-argument', ltc],
        [{ addresses: { ...addresses, [btc]: addresses[ltc] } }, 'invalid-argument', ''],
        [
          { addresses: { ...addresses, [btc]: addresses[btc].slice(0, -1) } },
          'invalid-argument',
          '',
        ],
        [{ expiresIn: 0 }, 'invalid-argument', 'expiresIn'],
      ] as const)
        await expect(offer(changes)).rejects.toEqual(failure(code, text));
      const tooMany = alice.swaps.offer(scenario.terms(alice, 101));
      await expect(tooMany).rejects.toEqual(failure('limit-exceeded'));
      expect(alice.swaps.list()).toEqual([]);

      const [text] = (await offer()).offers;
      const accept = () => bob.swaps.accept(text, { addresses: bob.addresses });
      await expect(alice.swaps.accept(text, { addresses })).rejects.toEqual(failure('replayed'));
      for (const [timing, words] of [
        [{ gap: 86_400 }, 'to claim'],
        [{ margin: 7 * 3600 }, 'timing.margin'],
        [{ lock: 40_000 }, 'locks your coins'],
      ] as const) {
        await bob.close();
        await bob.open({ timing });
        await expect(accept()).rejects.toEqual(failure('unsafe-terms', words));
      }
      for (const timing of [{ margin: 60 }, { gap: 3600 }, { lock: 7200 }]) {
        await alice.close();
        await alice.open({ timing });
        await expect(offer()).rejects.toEqual(failure('unsafe-terms', 'must be at least'));
      }

      const carol = await scenario.party({ override: () => ({ mainnet: true }) });
      await expect(carol.swaps.accept(text, { addresses })).rejects.toEqual(
        failure('unsafe-terms', 'allowMainnet'),
      );
      await expect(carol.swaps.offer(scenario.terms(carol))).rejects.toEqual(
        failure('unsafe-terms', 'allowMainnet'),
      );
      await carol.close();
      await carol.open({ allowMainnet: true });
      await (await carol.swaps.offer(scenario.terms(carol))).cancel();
      await scenario.expectEnd(carol, 'cancelled', [0, 0]);
      expect([...alice.asked, ...bob.asked, ...carol.asked]).toEqual([]);
    }));

  test('a second payment into the escrow comes back after the swap', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      await eventually(() => bob.asked.length > 0);
      await world.pay({ ...bob.asked[0], amount: coin(world.nodes[1]) / 2n });
      await scenario.expectEnd(alice, 'swapped', [0, 1]);
      const { next } = await bob.swap.until(({ legs }) => legs[0].stage === 'refunding');
      expect(next).toMatchObject({
        action: 'return',
        text: expect.stringContaining('refund of anything'),
      });
      await scenario.lockOpens(bob);
      await scenario.expectEnd(bob, 'swapped', [1, 0.5]);
    }));
});

describe.concurrent('EVM to EVM', PATIENT, () => {
  const world = useWorld(
    () => startEvm({ chainId: 31337 }),
    () => startEvm({ chainId: 1337 }),
  );

  test('settles, and returns what the fees left', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      await scenario.expectSwapped(alice, bob);
    }));

  test('with advances, neither side pays on the chain that it buys on', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start({}, {}, { advance: true });
      await scenario.expectSwapped(alice, bob);
      for (const { asked } of [alice, bob])
        expect(asked.map(({ purpose }) => purpose)).toEqual(['escrow']);
    }));

  test('a swap that is cancelled once funded is refunded on both sides', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start(withholding);
      await bob.swap.until(bothFunded);
      await bob.swap.cancel();
      expect((await alice.swap.until(givenUp)).legs[0].reason).toMatch(/withdrawn/);
      expect(alice.swap.status.next.action).toBe('return');
      await scenario.expectRefunded(alice, bob);
    }));

  test('a payment that never reached the escrow comes back from the account', () =>
    world.run(async (scenario) => {
      const short = {
        pays: ({ purpose, amount }) => (purpose === 'gas' ? amount : coin(world.nodes[0]) / 2n),
      };
      const [alice, bob] = await scenario.start(short);
      await eventually(() => alice.asked.some(({ purpose }) => purpose === 'escrow'));
      await alice.swap.cancel();
      await scenario.lockOpens(bob);
      await scenario.expectEnd(bob, 'cancelled', [0, 0]);
      await scenario.lockOpens(alice);
      await scenario.expectEnd(alice, 'cancelled', [0.5, 0]);
    }));
});

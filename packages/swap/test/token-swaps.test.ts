// Whole swaps with tokens and advances, on real nodes.

import { parseEther } from 'viem';
import { describe, expect, test } from 'vitest';

import { Contract } from '../src/chains/evm/contract.js';
import { formatAmount, parseAmount, readOffer } from '../src/index.js';
import { decodeOffer, encodeOffer } from '../src/protocol/offer.js';
import { findLitecoin, startLitecoin } from './support/bitcoin.js';
import { startEvm } from './support/evm.js';
import { withholding } from './support/party.js';
import { deployToken } from './support/tokens.js';
import { bothFunded, coin, eventually, passes, PATIENT, useWorld } from './support/world.js';

const refusal = (code, words) => ({ code, message: expect.stringContaining(words) });
const askedOf = ({ asked }) => asked.map(({ purpose, symbol }) => `${purpose} ${symbol}`);
const stateOf = ({ swap }) => swap.status.legs[0];

describe.skipIf(!findLitecoin()).concurrent('Litecoin and an EVM chain', PATIENT, () => {
  const world = useWorld(startLitecoin, startEvm);

  /** A token, with 25 of it and one litecoin as the sides of a trade. */
  async function market(name = 'Dollar') {
    const [litecoin, evm] = world.nodes;
    const token = await deployToken(evm, name);
    world.tokens.set(token.address, token);
    const asset = await evm.chain.readToken(token.address);
    const dollars = { ...asset, amount: parseAmount('25', asset) };
    const coins = { chain: litecoin.chain.id, amount: coin(litecoin) };
    const held = ({ addresses }) => token.balance(addresses[evm.chain.id]);
    return { token, dollars, coins, held, evm };
  }

  async function start(scenario, trade, ...traits) {
    const [alice, bob] = await Promise.all([0, 1].map((k) => scenario.party(traits[k])));
    const { offers } = await alice.swaps.offer({
      ...scenario.terms(alice),
      advance: true,
      legs: [trade],
    });
    await bob.swaps.accept(offers[0], {
      addresses: bob.addresses,
      advance: true,
      tokens: [trade.give, trade.take],
    });
    return [alice, bob];
  }

  test('a maker with no ether buys a token, at about the quoted fees', () =>
    world.run(async (scenario) => {
      const { dollars, coins, held, evm } = await market();
      const [alice, bob] = await start(scenario, { give: coins, take: dollars });
      const quote = await bob.swaps.quote(alice.swap.offers[0]);
      await Promise.all([alice, bob].map(({ swap }) => swap.finished()));
      expect([alice.stages, bob.stages, await held(alice)]).toEqual([
        ['swapped'],
        ['swapped'],
        25_000_000n,
      ]);
      expect([askedOf(alice), askedOf(bob)]).toEqual([
        ['escrow LTC'],
        ['gas ETH', 'escrow DOLLAR'],
      ]);
      expect(bob.seen.map(({ next }) => next.text)).toContain(
        `Pay exactly 25 DOLLAR (${dollars.token}) to ${bob.asked[1].address}, once.`,
      );

      const sum = (list) => list.reduce((total, { amount }) => total + amount, 0n);
      const spent = bob.asked[0].amount - (await evm.balance(bob.addresses[evm.chain.id]));
      const quoted = sum(quote.fees.filter(({ kind }) => ['lock', 'advance'].includes(kind)));
      expect(Number(spent) / Number(quoted)).toSatisfy((ratio) => ratio > 0.7 && ratio <= 1.05);
      expect(quote.needs).toMatchObject([dollars, { symbol: 'ETH' }]);
      expect(quote.needs[1].amount).toBeGreaterThan(bob.asked[0].amount);

      // Each side names the same transactions, and saw each gain its confirmations.
      const [ours, theirs] = [stateOf(alice), stateOf(bob)];
      expect(ours.take).toMatchObject({ ...dollars, confirmations: { have: 2, needed: 2 } });
      expect(ours.take.transaction).toBe(
        theirs.transactions.find(({ kind }) => kind === 'lock').id,
      );
      expect(ours.give.transaction).toMatch(/^[\da-f]{64}$/);
      expect(theirs.take.transaction).toBe(ours.give.transaction);
      const counts = bob.seen.map(({ legs }) => legs[0].give.confirmations.have);
      expect([counts[0], counts.at(-1), counts]).toEqual([0, 2, counts.toSorted()]);
    }));

  test('a batch sells a token and ether to takers with no ether', () =>
    world.run(async (scenario) => {
      const { dollars, coins, held, evm } = await market('Plain');
      const [alice, bob, carol] = await Promise.all([0, 1, 2].map(() => scenario.party()));
      const ether = { chain: evm.chain.id, amount: parseEther('1') };
      const legs = [dollars, ether].map((give) => ({ give, take: coins }));
      const { offers } = await alice.swaps.offer({ ...scenario.terms(alice), advance: true, legs });
      await bob.swaps.accept(offers[0], { addresses: bob.addresses, tokens: [dollars] });
      await carol.swaps.accept(offers[1], { addresses: carol.addresses });
      await scenario.expectEnd(carol, 'swapped', [0, 1]);
      await Promise.all([alice, bob].map(({ swap }) => swap.finished()));
      expect([alice.stages, await held(bob)]).toEqual([['swapped', 'swapped'], parseEther('25')]);
      expect([askedOf(bob), askedOf(carol)]).toEqual([['escrow LTC'], ['escrow LTC']]);
    }));

  test.each(['maker', 'taker'])('nothing is signed for a %s who withholds the advance', (cheat) =>
    world.run(async (scenario) => {
      const { dollars, coins } = await market();
      // It shows its own engine an advance that it never sends, and so goes on to sign.
      const withholds = {
        override: (chain) => ({
          deposits: async (escrow, sent) => {
            const { found } = await chain.deposits(escrow, sent);
            return { found: found.map((each) => ({ ...each, advanceDepth: 99 })) };
          },
        }),
      };
      const [liar, honest] =
        cheat === 'maker'
          ? await start(scenario, { give: dollars, take: coins }, withholds)
          : (await start(scenario, { give: coins, take: dollars }, {}, withholds)).reverse();
      await Promise.all([liar, honest].map(({ swap }) => swap.until(bothFunded)));
      if (cheat === 'maker') await eventually(() => honest.state.legs[0].heard.round.preSignature);
      await passes(honest, 3);
      expect(honest.state.legs[0].rounds[0].preSignatures).toEqual({});
      expect(stateOf(honest).waitingFor).toBe('their-payment');
    }),
  );

  test('no advance is released to someone who has locked nothing', () =>
    world.run(async (scenario) => {
      const { dollars, coins } = await market();
      const [alice] = await start(scenario, { give: dollars, take: coins }, {}, { pays: () => 0n });
      await alice.swap.until(({ legs }) => legs[0].give.state === 'funded');
      await passes(alice, 3);
      expect(stateOf(alice).transactions.map(({ kind }) => kind)).toEqual(['lock']);
    }));

  test('a token that is paused holds up the signing until it moves again', () =>
    world.run(async (scenario) => {
      const { token, dollars, coins, held } = await market();
      const late = { pays: () => 0n };
      const [alice, bob] = await start(scenario, { give: dollars, take: coins }, {}, late);
      await eventually(() => bob.asked.length > 0);
      await token.change('setPaused', true);
      await world.pay(bob.asked[0]);
      for (const party of [alice, bob]) {
        await party.swap.until(bothFunded);
        await passes(party, 2);
        expect(party.swap.status.problems).toMatchObject([refusal('unsafe-terms', 'is paused')]);
        expect(party.state.legs[0].rounds[0].preSignatures).toEqual({});
      }
      await token.change('setPaused', false);
      expect((await bob.swap.finished()).legs[0].stage).toBe('swapped');
      expect(await held(bob)).toBe(dollars.amount);
    }));

  test('a token is claimed from a recovery file, for another address if the first is blocked', () =>
    world.run(async (scenario) => {
      const { token, dollars, coins, evm } = await market();
      const [, bob] = await start(scenario, { give: dollars, take: coins });
      await token.change('setBlocked', bob.addresses[evm.chain.id], true);
      const { next } = await bob.swap.until(({ problems }) => /stay yours/.test(problems.join()));
      expect(next.text).toContain('Your claim is final');
      const other = await evm.newAddress();
      await bob.restore(bob.lastFile);
      const redirect = (to) =>
        bob.swaps.restore(bob.lastFile, { addresses: { [evm.chain.id]: to } });
      await expect(redirect(token.address)).rejects.toMatchObject({ code: 'invalid-argument' });
      await redirect(other);
      expect((await bob.swap.finished()).legs[0].take).toMatchObject({ ...dollars, payout: other });
      expect(await token.balance(other)).toBe(dollars.amount);

      // A stranger's tokens reopen it, but make the user's wallet pay nothing unasked.
      const { claimer } = new Contract(bob.swap.runner.viewOf(0).escrow('theirs'));
      await token.change('mint', claimer, 1_000_000n);
      await expect(bob.swaps.remove(bob.swap.id)).rejects.toThrow('open again');
      await bob.swap.until(({ next }) => next.payments[0]?.state === 'due');
      expect(askedOf(bob)).toEqual(['escrow LTC']);
      await bob.swap.retryPayments();
      await bob.swap.finished();
      expect(await token.balance(other)).toBe(dollars.amount + 1_000_000n);
    }));

  test('tokens that were too few to lock come back', () =>
    world.run(async (scenario) => {
      const { dollars, coins, held } = await market();
      const short = { pays: ({ token, amount }) => (token ? amount - 1n : amount) };
      const [alice] = await start(scenario, { give: dollars, take: coins }, short);
      await alice.swap.until(({ next }) => next.payments[0]?.amount === 1n);
      await alice.swap.cancel();
      await eventually(async () => (await held(alice)) > 0n);
      expect(await held(alice)).toBe(dollars.amount - 1n);
    }));

  test('what is unsafe is refused before anything is stored', () =>
    world.run(async (scenario) => {
      const { token, dollars, coins } = await market();
      const [alice, bob] = [await scenario.party(), await scenario.party()];
      const offer = (take) =>
        alice.swaps.offer({
          ...scenario.terms(alice),
          advance: true,
          legs: [{ give: coins, take }],
        });
      await expect(offer({ ...dollars, decimals: 18 })).rejects.toThrow('6 decimals, not 18');
      await expect(offer({ ...coins, token: token.address })).rejects.toThrow('has no tokens');
      const [text] = (await offer(dollars)).offers;
      const accept = (each, options = {}) =>
        expect(
          bob.swaps.accept(each, {
            addresses: bob.addresses,
            tokens: [dollars],
            advance: true,
            ...options,
          }),
        ).rejects;
      const changed = (advances) => encodeOffer({ ...decodeOffer(text), advances });
      await accept(text, { tokens: undefined }).toMatchObject(
        refusal('unsafe-terms', token.address),
      );
      await accept(text, { tokens: [(await market()).dollars] }).toThrow('list it in tokens');
      await accept(text, { advance: undefined }).toThrow('advance the fee');
      await accept(changed({ counterparty: 5n * readOffer(text).advances.give })).toThrow(
        'far more',
      );
      await accept(changed({ chooser: 1000n })).toThrow('has none');
      const { counterparty, ...rest } = decodeOffer(text);
      const respelt = { ...counterparty, token: token.address.replace('0x', '0X') };
      await accept(encodeOffer({ ...rest, counterparty: respelt })).toThrow('usual form');
      await token.change('setFee', 1n);
      await accept(text).toMatchObject(refusal('unsafe-terms', 'fee on transfer'));
      await expect(offer(dollars)).rejects.toThrow('fee on transfer');
      expect([alice.swaps.list().length, bob.swaps.list().length]).toEqual([1, 0]);
    }));

  // Alone, since each block changes the fees.
  test.sequential('a quote names each fee, its payer, and what the wallet must hold', () =>
    world.run(async (scenario) => {
      const { dollars, coins, evm } = await market();
      const { swaps } = await scenario.party();
      const brief = async (trade, options = { advance: true }) => {
        const { fees, needs } = await swaps.quote(trade, options);
        const nameOf = ({ kind, symbol, payer, ifRefunded }) =>
          [kind, symbol, payer === 'them' && 'theirs', ifRefunded && 'if refunded']
            .filter(Boolean)
            .join(' ');
        return [fees.map(nameOf), needs.map(({ symbol }) => symbol)];
      };
      const buy = { give: coins, take: dollars };
      expect(await brief(buy)).toEqual([
        ['sending LTC', 'claim ETH theirs', 'refund LTC if refunded'],
        ['LTC'],
      ]);
      expect(await brief(buy, {})).toEqual([
        ['sending LTC', 'sending ETH', 'claim ETH', 'refund LTC if refunded'],
        ['LTC', 'ETH'],
      ]);
      const sell = { give: { chain: evm.chain.id, amount: parseEther('1') }, take: coins };
      expect(await brief(sell)).toEqual([
        [
          'sending ETH',
          'lock ETH',
          'advance ETH if refunded',
          'claim LTC',
          'refund ETH if refunded',
        ],
        ['ETH'],
      ]);
      await world.pause();
      const [one, two] = [await swaps.quote(sell), await swaps.quote([sell, sell])];
      expect(two.needs[0].amount).toBe(2n * one.needs[0].amount);
      const [{ take }] = (await swaps.quote(buy)).legs;
      expect(formatAmount(take.amount, take)).toBe(`25 DOLLAR (${dollars.token})`);
    }));

  // Alone, since it moves the clocks on.
  test.sequential('a token is refunded, less the advance that the other side was paid', () =>
    world.run(async (scenario) => {
      const { dollars, coins, held, evm } = await market();
      const [alice, bob] = await start(scenario, { give: coins, take: dollars }, {}, withholding);
      await bob.swap.until(
        ({ legs }) => legs[0].stage === 'signing' && bob.state.legs[0].rounds[0].saved,
      );
      await scenario.lockOpens(bob);
      expect((await bob.swap.finished()).legs[0].stage).toBe('refunded');
      expect(await held(bob)).toBe(dollars.amount);
      await scenario.lockOpens(alice);
      expect((await alice.swap.finished()).legs[0].stage).toBe('refunded');
      const kept = await evm.balance(alice.addresses[evm.chain.id]);
      const advance = readOffer(alice.swap.offers[0]).advances.give;
      expect(Number(kept) / Number(advance)).toSatisfy((ratio) => ratio > 0.9 && ratio < 1);
    }));
});

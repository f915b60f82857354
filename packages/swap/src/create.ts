// Checks what a user offers or accepts, and makes the first state of the swap.

import { expectOptions, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { formatAmount } from './amount.js';
import type { Chain } from './chain.js';
import { findChain } from './engine/terms.js';
import { keysOf, randomHex, type LegKeys } from './keys.js';
import {
  BATCH_ID_BYTES,
  decodeOffer,
  encodeOffer,
  expectAmount,
  expectRelay,
  type Coins,
  type Offer,
} from './offer.js';
import { MAX_LEGS, newLeg, STATE_VERSION, type Leg, type Role, type SwapState } from './state.js';
import { checkTiming, expectSeconds, type Timing } from './timing.js';

/** What you give and take in one leg. */
export interface Trade {
  give: Coins;
  take: Coins;
}

/** The options of `swaps.accept`. */
export interface AcceptOptions {
  /** Your own address on each chain of the swap, by chain id: for what you take, and for a refund. */
  addresses: Readonly<Record<string, string>>;
}

/** The options of `swaps.offer`: one trade, or the `legs` of a batch. */
export type OfferOptions = AcceptOptions & {
  /** The address of the relay through which the parties talk. */
  relay: string;
  /** Seconds in which the offers can be accepted: an hour unless given. */
  expiresIn?: number | undefined;
  /** Seconds that a batch waits for one counterparty's pre-signature: 1,800 unless given. */
  patience?: number | undefined;
} & (Trade | { /** Up to 100 trades, each with its own counterparty. */ legs: readonly Trade[] });

export interface Policy {
  chains: readonly Chain[];
  timing: Timing;
  allowMainnet: boolean;
}

export async function createOffer(options: OfferOptions, policy: Policy): Promise<SwapState> {
  const known = [
    'addresses',
    'relay',
    'expiresIn',
    'patience',
    ...('legs' in Object(options) ? ['legs'] : ['give', 'take']),
  ];
  const {
    addresses,
    relay,
    expiresIn = 3600,
    patience = 1800,
    ...rest
  } = expectOptions(options, 'options', known);
  const trades: unknown = 'legs' in rest ? rest.legs : [rest];
  if (!Array.isArray(trades) || trades.length === 0 || trades.length > MAX_LEGS) {
    throw new QuorateError(
      Array.isArray(trades) && trades.length > 0 ? 'limit-exceeded' : 'invalid-argument',
      `legs must be a list of 1 to ${MAX_LEGS} trades.`,
    );
  }
  const seed = randomHex(32);
  const keys = keysOf(seed, trades.length);
  const common = {
    batch: randomHex(BATCH_ID_BYTES),
    relay: expectRelay(relay),
    expires: Math.ceil(Date.now() / 1000) + expectSeconds(expiresIn, 'expiresIn'),
    timing: policy.timing,
  };
  const offers = trades.map((trade: Trade, k): Offer => {
    const { give, take } = expectOptions(trade, `legs[${k}]`, ['give', 'take']);
    return {
      ...common,
      channel: toHex((keys[k] as LegKeys).channel.publicKey),
      chooser: expectCoins(give, 'give'),
      counterparty: expectCoins(take, 'take'),
    };
  });
  const legs = offers.map((offer) => newLeg(encodeOffer(offer)));
  return newSwap(
    'chooser',
    seed,
    legs,
    await checkTerms(offers, addresses, policy),
    expectSeconds(patience, 'patience'),
  );
}

export async function createAcceptance(
  text: string,
  options: AcceptOptions,
  policy: Policy,
): Promise<SwapState> {
  const { addresses } = expectOptions(options, 'options', ['addresses']);
  const offer = decodeOffer(text);
  const { timing } = policy;
  if (Date.now() >= offer.expires * 1000)
    throw new QuorateError('expired', 'The offer has expired. Ask for a new one.');
  if (offer.timing.gap < timing.gap)
    throw unsafe(
      `The offer leaves you ${offer.timing.gap} s to claim, and your timing.gap asks for ${timing.gap} s.`,
    );
  if (offer.timing.margin < timing.margin)
    throw unsafe(
      `The offer has a margin of ${offer.timing.margin} s, and your timing.margin asks for ${timing.margin} s.`,
    );
  if (offer.timing.lock > 2 * timing.lock)
    throw unsafe(
      `The offer locks your coins for ${offer.timing.lock} s, which is over twice your timing.lock.`,
    );
  const legs = [{ ...newLeg(encodeOffer(offer)), channel: offer.channel }];
  return newSwap(
    'counterparty',
    randomHex(32),
    legs,
    await checkTerms([offer], addresses, policy),
    0,
  );
}

/** Gives the addresses in their usual form. */
async function checkTerms(
  offers: readonly Offer[],
  addresses: AcceptOptions['addresses'],
  policy: Policy,
): Promise<Record<string, string>> {
  expectOptions(addresses, 'addresses');
  const chainOf = ({ chain }: Coins): Chain => findChain(policy.chains, chain);
  const coins = offers.flatMap(({ chooser, counterparty }) => [chooser, counterparty]);
  const checked: Record<string, string> = {};
  for (const { timing, chooser, counterparty } of offers)
    checkTiming(timing, chainOf(counterparty), chainOf(chooser));
  for (const chain of new Set(coins.map(chainOf))) {
    if (chain.mainnet && !policy.allowMainnet)
      throw unsafe(
        `${chain.id} may hold real money, and this code is unaudited. Pass allowMainnet: true to risk it.`,
      );
    const address = addresses[chain.id];
    if (typeof address !== 'string')
      throw new QuorateError('invalid-argument', `addresses lacks your address on ${chain.id}.`);
    checked[chain.id] = chain.checkAddress(address);
    await chain.checkPayee(checked[chain.id] as string);
    const minimum = await chain.minimum();
    if (coins.some(({ chain: id, amount }) => id === chain.id && amount < minimum)) {
      throw unsafe(
        `Fees would eat an amount below ${formatAmount(minimum, chain)} on ${chain.id}.`,
      );
    }
  }
  return checked;
}

function expectCoins(coins: Coins, name: string): Coins {
  const { chain, amount } = expectOptions(coins, name, ['chain', 'amount']);
  if (typeof chain !== 'string')
    throw new QuorateError('invalid-argument', `${name}.chain must be a chain's id.`);
  return { chain, amount: expectAmount(amount, `${name}.amount`) };
}

function newSwap(
  role: Role,
  seed: string,
  legs: Leg[],
  addresses: Record<string, string>,
  patience: number,
): SwapState {
  return {
    version: STATE_VERSION,
    id: randomHex(8),
    role,
    seed,
    created: Date.now(),
    addresses,
    patience,
    legs,
  };
}

function unsafe(message: string): QuorateError {
  return new QuorateError('unsafe-terms', message);
}

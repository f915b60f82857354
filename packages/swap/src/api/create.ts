// Checks what a user offers or accepts, and makes the first state of the swap.

import type { AbortOptions } from '@quorate/sdk';
import {
  abortable,
  expectAbortable,
  expectOptions,
  QuorateError,
  toHex,
} from '@quorate/sdk/internal/runtime';

import { formatAmount } from '../chains/amount.js';
import type { ChainDriver } from '../chains/driver.js';
import { invalid, unsafe } from '../common/errors.js';
import { keysOf, randomHex, type LegKeys } from '../protocol/keys.js';
import {
  BATCH_ID_BYTES,
  decodeOffer,
  encodeOffer,
  expectAmount,
  expectRelay,
  type Coins,
  type Offer,
} from '../protocol/offer.js';
import { MAX_LEGS, newLeg, STATE_VERSION } from '../protocol/state.js';
import type { Leg, Role, SwapState } from '../protocol/state.js';
import { findChain } from '../protocol/terms.js';
import { checkTiming, expectSeconds } from '../protocol/timing.js';
import type { Settings } from './options.js';

/** What you give and take in one leg. */
export interface Trade {
  give: Coins;
  take: Coins;
}

/** The options of `swaps.accept`. */
export interface AcceptOptions extends AbortOptions {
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

export async function createOffer(options: OfferOptions, settings: Settings): Promise<SwapState> {
  const form = 'legs' in Object(options) ? ['legs'] : ['give', 'take'];
  const known = ['addresses', 'relay', 'expiresIn', 'patience', ...form];
  const { relay, expiresIn = 3600, patience = 1800, signal } = expectAbortable(options, known);
  const trades: unknown =
    'legs' in options ? options.legs : [{ give: options.give, take: options.take }];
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
    timing: settings.timing,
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
  const addresses = await abortable(checkTerms(offers, options, settings), signal);
  return newSwap('chooser', seed, legs, addresses, expectSeconds(patience, 'patience'));
}

export async function createAcceptance(
  text: string,
  options: AcceptOptions,
  settings: Settings,
): Promise<SwapState> {
  const { signal } = expectAbortable(options, ['addresses']);
  const offer = decodeOffer(text);
  const { timing } = settings;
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
  const addresses = await abortable(checkTerms([offer], options, settings), signal);
  return newSwap('counterparty', randomHex(32), legs, addresses, 0);
}

/** Gives the addresses in their usual form. */
async function checkTerms(
  offers: readonly Offer[],
  { addresses, signal }: AcceptOptions,
  settings: Settings,
): Promise<Record<string, string>> {
  expectOptions(addresses, 'addresses');
  const chainOf = ({ chain }: Coins): ChainDriver => findChain(settings.chains, chain);
  const coins = offers.flatMap(({ chooser, counterparty }) => [chooser, counterparty]);
  const checked: Record<string, string> = {};
  for (const { timing, chooser, counterparty } of offers)
    checkTiming(timing, chainOf(counterparty), chainOf(chooser));
  for (const chain of new Set(coins.map(chainOf))) {
    if (chain.mainnet && !settings.allowMainnet)
      throw unsafe(
        `${chain.id} may hold real money, and this code is unaudited. Pass allowMainnet: true to risk it.`,
      );
    checked[chain.id] = await checkPayee(chain, addresses[chain.id]);
    const minimum = await chain.minimum({ signal });
    const least = `${formatAmount(minimum, chain)} on ${chain.id}`;
    if (coins.some(({ chain: id, amount }) => id === chain.id && amount < minimum))
      throw unsafe(`Fees would eat an amount below ${least}.`);
  }
  return checked;
}

async function checkPayee(chain: ChainDriver, address: unknown): Promise<string> {
  if (typeof address !== 'string') throw invalid(`addresses lacks your address on ${chain.id}.`);
  const checked = chain.checkAddress(address);
  await chain.checkPayee(checked);
  return checked;
}

/** Those of `addresses` that are for this swap's chains, in their usual form. */
export async function checkRedirection(
  swap: SwapState,
  addresses: AcceptOptions['addresses'],
  { chains }: Settings,
): Promise<Record<string, string>> {
  expectOptions(addresses, 'addresses');
  const checked: Record<string, string> = {};
  for (const [id, address] of Object.entries(addresses)) {
    const chain = findChain(chains, id);
    if (Object.hasOwn(swap.addresses, id)) checked[id] = await checkPayee(chain, address);
  }
  return checked;
}

/** The sum on each chain of all that these trades would ask the user to pay. */
export async function fundsFor(trades: readonly Trade[], { chains }: Settings): Promise<Coins[]> {
  const given: unknown = trades;
  if (!Array.isArray(given)) throw invalid('trades must be a list.');
  const sums = new Map<string, bigint>();
  const add = async ({ chain, amount }: Coins, step: 'lock' | 'claim'): Promise<void> => {
    const deposit = await findChain(chains, chain).feeDeposit(step);
    sums.set(chain, (sums.get(chain) ?? 0n) + deposit + (step === 'lock' ? amount : 0n));
  };
  for (const trade of trades) {
    const { give, take } = expectOptions(trade, 'A trade');
    await add(expectCoins(give, 'give'), 'lock');
    await add(expectCoins(take, 'take'), 'claim');
  }
  return [...sums].map(([chain, amount]) => ({ chain, amount }));
}

function expectCoins(coins: Coins, name: string): Coins {
  const { chain, amount } = expectOptions(coins, name, ['chain', 'amount']);
  if (typeof chain !== 'string') throw invalid(`${name}.chain must be a chain's id.`);
  return { chain, amount: expectAmount(amount, `${name}.amount`) };
}

function newSwap(
  role: Role,
  seed: string,
  legs: Leg[],
  addresses: Record<string, string>,
  patience: number,
): SwapState {
  const [id, created] = [randomHex(8), Date.now()];
  return { version: STATE_VERSION, id, role, seed, created, addresses, patience, legs };
}

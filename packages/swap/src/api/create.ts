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
import type { Chain } from '../chains/driver.js';
import { invalid, unsafe } from '../common/errors.js';
import { checkRelay } from '../engine/environment.js';
import { keysOf, randomHex, type LegKeys } from '../protocol/keys.js';
import {
  BATCH_ID_BYTES,
  decodeOffer,
  encodeOffer,
  expectRelay,
  type Coins,
  type Offer,
} from '../protocol/offer.js';
import { newLeg, SIDES, STATE_VERSION } from '../protocol/state.js';
import type { Leg, Role, SwapState } from '../protocol/state.js';
import { findChain } from '../protocol/terms.js';
import { checkTiming, expectSeconds } from '../protocol/timing.js';
import type { Settings } from './options.js';
import { TradePlanner, type PlannedLeg, type Trade } from './trade.js';

/** What both `swaps.offer` and `swaps.accept` take. */
export interface TradeOptions extends AbortOptions {
  /** Your own address on each chain of the swap, by chain id: for what you take, and for a refund. */
  addresses: Readonly<Record<string, string>>;
  /**
   * Has the funder of each EVM escrow advance the fee of its claim, so that the claimer needs no coin
   * there. The claimer keeps it if the swap fails, so `accept` agrees to pay one only with this.
   */
  advance?: boolean | undefined;
}

/** The options of `swaps.accept`. */
export interface AcceptOptions extends TradeOptions {
  /** The tokens that the user has agreed to. An offer with any other is refused. */
  tokens?: readonly Pick<Coins, 'chain' | 'token'>[] | undefined;
}

/** The options of `swaps.offer`: one trade, or the `legs` of a batch. */
export type OfferOptions = TradeOptions & {
  /** The address of the relay through which the parties talk. */
  relay: string;
  /** Seconds in which the offers can be accepted: an hour unless given. */
  expiresIn?: number | undefined;
  /** Seconds that a batch waits for one counterparty's pre-signature: 1,800 unless given. */
  patience?: number | undefined;
} & (Trade | { /** Up to 100 trades, each with its own counterparty. */ legs: readonly Trade[] });

export async function createOffer(options: OfferOptions, settings: Settings): Promise<SwapState> {
  const form = 'legs' in Object(options) ? ['legs'] : ['give', 'take'];
  const known = ['addresses', 'advance', 'relay', 'expiresIn', 'patience', ...form];
  const { relay, expiresIn = 3600, patience = 1800, signal } = expectAbortable(options, known);
  const trades: unknown =
    'legs' in options ? options.legs : [{ give: options.give, take: options.take }];
  const { environment } = settings;
  const common = {
    batch: randomHex(BATCH_ID_BYTES),
    relay: expectRelay(relay),
    expires: Math.ceil(environment.now() / 1000) + expectSeconds(expiresIn, 'expiresIn'),
    timing: settings.timing,
  };
  checkRelay(environment, common.relay);
  expectSeconds(patience, 'patience');
  const planning = new TradePlanner(settings.chains).ofTrades(
    trades,
    expectFlag(options.advance, 'advance'),
  );
  const planned = await abortable(planning, signal);
  for (const { own, theirs } of planned) checkTiming(settings.timing, theirs.chain, own.chain);
  const addresses = await abortable(checkTerms(planned, options, settings), signal);
  const seed = randomHex(32);
  const keys = keysOf(seed, planned.length);
  const legs = planned.map(({ own, theirs }, k) => {
    const channel = toHex((keys[k] as LegKeys).channel.publicKey);
    const advances = { chooser: own.advance, counterparty: theirs.advance };
    const offer = { ...common, channel, chooser: own.coins, counterparty: theirs.coins, advances };
    return legOf(offer, { own, theirs });
  });
  return newSwap('chooser', seed, legs, addresses, patience, environment.now());
}

export async function createAcceptance(
  text: string,
  options: AcceptOptions,
  settings: Settings,
): Promise<SwapState> {
  const { signal, tokens } = expectAbortable(options, ['addresses', 'advance', 'tokens']);
  const offer = decodeOffer(text);
  const { timing, environment } = settings;
  checkRelay(environment, offer.relay);
  if (environment.now() >= offer.expires * 1000)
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
  if (!expectFlag(options.advance, 'advance') && offer.advances.counterparty)
    throw unsafe(
      "The offer has you advance the fee of the other side's claim, which it keeps if the swap fails. If the user agrees, pass advance: true.",
    );
  expectListed(offer, tokens);
  const chainOf = ({ chain }: Coins): Chain => findChain(settings.chains, chain);
  checkTiming(offer.timing, chainOf(offer.counterparty), chainOf(offer.chooser));
  const planned = await abortable(new TradePlanner(settings.chains).ofOffer(offer), signal);
  const addresses = await abortable(checkTerms([planned], options, settings), signal);
  const legs = [{ ...legOf(offer, planned), channel: offer.channel }];
  return newSwap('counterparty', randomHex(32), legs, addresses, 0, environment.now());
}

/** A program that knows nothing of tokens would show a stranger's token as the chain's own coin. */
function expectListed(
  { chooser, counterparty }: Offer,
  listed: AcceptOptions['tokens'] = [],
): void {
  const given: unknown = listed;
  if (!Array.isArray(given)) throw invalid('tokens must be a list.');
  const nameOf = (asset: Pick<Coins, 'chain' | 'token'>): string => {
    const { chain, token } = expectOptions(asset, 'Each of tokens');
    return `${chain} ${token}`.trim().toLowerCase();
  };
  const names = listed.map(nameOf);
  for (const coins of [chooser, counterparty])
    if (coins.token && !names.includes(nameOf(coins)))
      throw unsafe(
        `The offer is in the token ${coins.token} on ${coins.chain}. If the user agrees to that one, list it in tokens.`,
      );
}

/** Gives the addresses in their usual form. */
async function checkTerms(
  legs: readonly PlannedLeg[],
  { addresses, signal }: TradeOptions,
  settings: Settings,
): Promise<Record<string, string>> {
  expectOptions(addresses, 'addresses');
  const escrows = legs.flatMap(({ own, theirs }) => [own, theirs]);
  const checked: Record<string, string> = {};
  for (const chain of new Set(escrows.map((escrow) => escrow.chain))) {
    if (chain.mainnet && !settings.allowMainnet)
      throw unsafe(
        `${chain.id} may hold real money, and this code is unaudited. Pass allowMainnet: true to risk it.`,
      );
    const payee = (checked[chain.id] = await checkPayee(chain, addresses[chain.id]));
    const minimum = await chain.minimum({ signal });
    const here = escrows.filter((escrow) => escrow.chain === chain).map(({ coins }) => coins);
    if (here.some(({ token, amount }) => !token && amount < minimum))
      throw unsafe(
        `Fees would eat an amount below ${formatAmount(minimum, chain)} on ${chain.id}.`,
      );
    const different = new Map(here.map((coins) => [`${coins.token} ${coins.amount}`, coins]));
    for (const { token, amount } of different.values())
      if (token) await chain.checkToken(token, amount, payee);
  }
  return checked;
}

async function checkPayee(chain: Chain, address: unknown): Promise<string> {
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
  const coins = swap.legs
    .map(({ offer }) => decodeOffer(offer))
    .flatMap(({ chooser, counterparty }) => [chooser, counterparty]);
  for (const [id, address] of Object.entries(addresses)) {
    const chain = findChain(chains, id);
    if (!Object.hasOwn(swap.addresses, id)) continue;
    const payee = (checked[id] = await checkPayee(chain, address));
    // No more is asked of a token here, since one that is paused must not keep a claim from being sent.
    if (coins.some((each) => each.chain === id && each.token === payee))
      throw invalid(`Tokens sent to their own contract, ${payee}, would be lost.`);
  }
  return checked;
}

export function expectFlag(value: unknown, name: string): boolean {
  if (value === undefined || typeof value === 'boolean') return value ?? false;
  throw invalid(`${name} must be true or false.`);
}

function legOf(offer: Offer, planned: PlannedLeg): Leg {
  const leg = newLeg(encodeOffer(offer));
  for (const side of SIDES) {
    const { token, symbol, decimals } = planned[side].asset;
    if (token) leg.tokens = { ...leg.tokens, [side]: { symbol, decimals } };
  }
  return leg;
}

function newSwap(
  role: Role,
  seed: string,
  legs: Leg[],
  addresses: Record<string, string>,
  patience: number,
  created: number,
): SwapState {
  const id = randomHex(8);
  return { version: STATE_VERSION, id, role, seed, created, addresses, patience, legs };
}

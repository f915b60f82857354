// Reads the coins that a user names, and asks their chains what they are and what they cost.

import { expectOptions, QuorateError } from '@quorate/sdk/internal/runtime';

import { formatAmount } from '../chains/amount.js';
import { least } from '../chains/bigint.js';
import type { Asset, Chain, Costs } from '../chains/driver.js';
import { invalid, unsafe } from '../common/errors.js';
import { expectAmount, largestAdvance, TOKEN_ID, type Coins } from '../protocol/offer.js';
import type { Offer } from '../protocol/offer.js';
import { MAX_LEGS, type Side } from '../protocol/state.js';
import { coinOf, findChain } from '../protocol/terms.js';

/** By what factor an offer's advance may differ from ours, since fees move while it is open. */
export const ADVANCE_TOLERANCE = 4n;

/** What you give and take in one leg. Each may be an `Asset` with an amount. */
export interface Trade {
  give: Coins;
  take: Coins;
}

/** One escrow of a leg that is yet to be offered or accepted. */
export interface PlannedEscrow {
  chain: Chain;
  asset: Asset;
  coins: Coins;
  advance: bigint | undefined;
}

export type PlannedLeg = Record<Side, PlannedEscrow>;

/** It asks each question once, however many legs have it. */
export class TradePlanner {
  readonly #tokens = new Map<string, Promise<Asset>>();
  readonly #costs = new Map<string, Promise<Costs>>();

  constructor(private readonly chains: readonly Chain[]) {}

  /** The legs that a maker would offer. */
  async ofTrades(trades: unknown, hasAdvance: boolean): Promise<PlannedLeg[]> {
    if (!Array.isArray(trades) || trades.length === 0 || trades.length > MAX_LEGS) {
      throw new QuorateError(
        Array.isArray(trades) && trades.length > 0 ? 'limit-exceeded' : 'invalid-argument',
        `legs must be a list of 1 to ${MAX_LEGS} trades.`,
      );
    }
    const named = trades.map((trade: Trade, k) => {
      const { give, take } = expectOptions(trade, `legs[${k}]`, ['give', 'take']);
      return { give: expectCoins(give, 'give'), take: expectCoins(take, 'take') };
    });
    const legs: PlannedLeg[] = [];
    for (const { give, take } of named)
      legs.push({ own: await this.#escrow(give), theirs: await this.#escrow(take) });
    for (const escrow of legs.flatMap(({ own, theirs }) => [own, theirs]))
      if (hasAdvance && escrow.chain.canAdvance)
        escrow.advance =
          least(await this.#fairAdvance(escrow), largestAdvance(escrow.coins)) || undefined;
    return legs;
  }

  /** The leg that its taker would have. */
  async ofOffer({ chooser, counterparty, advances }: Offer): Promise<PlannedLeg> {
    const own = { ...(await this.#escrow(counterparty)), advance: advances.counterparty };
    const theirs = { ...(await this.#escrow(chooser)), advance: advances.chooser };
    // A second spelling of one contract must not get past a list of tokens, or into the terms.
    if (own.coins.token !== counterparty.token || theirs.coins.token !== chooser.token)
      throw new QuorateError(
        'malformed',
        "The offer does not write its token's contract in the usual form.",
      );
    for (const { chain, advance } of [own, theirs])
      if (advance && !chain.canAdvance)
        throw unsafe(`The offer has an advance, and ${chain.id} has none.`);
    if (own.advance && own.advance > ADVANCE_TOLERANCE * (await this.#fairAdvance(own)))
      throw unsafe(
        `The offer has you advance ${formatAmount(own.advance, own.chain)} for the other side's fees, which is far more than they are now.`,
      );
    return { own, theirs };
  }

  costsOf(
    { chain, coins, advance }: PlannedEscrow,
    hasAdvance = advance !== undefined,
  ): Promise<Costs> {
    const { token, amount } = coins;
    const name = [chain.id, token, amount, hasAdvance].join(' ');
    return once(this.#costs, name, () => chain.costs({ amount, token, hasAdvance }));
  }

  async #fairAdvance(escrow: PlannedEscrow): Promise<bigint> {
    return (await this.costsOf(escrow, true)).claimer.deposit;
  }

  async #escrow({ chain: id, token, amount, decimals }: NamedCoins): Promise<PlannedEscrow> {
    const chain = findChain(this.chains, id);
    const asset = token
      ? await once(this.#tokens, `${id} ${token}`, () => chain.readToken(token))
      : coinOf(chain);
    if (decimals !== undefined && decimals !== asset.decimals)
      throw invalid(`${asset.symbol} has ${asset.decimals} decimals, not ${String(decimals)}.`);
    const coins = { chain: id, ...(asset.token && { token: asset.token }), amount };
    return { chain, asset, coins, advance: undefined };
  }
}

type NamedCoins = Coins & Partial<Asset>;

function expectCoins(coins: NamedCoins, name: string): NamedCoins {
  const known = ['chain', 'token', 'amount', 'symbol', 'decimals'];
  const { chain, token, amount } = expectOptions(coins, name, known);
  if (typeof chain !== 'string') throw invalid(`${name}.chain must be a chain's id.`);
  if (token !== undefined && !(typeof token === 'string' && TOKEN_ID.test(token.trim())))
    throw invalid(`${name}.token must be the address of a token's contract.`);
  return { ...coins, token: token?.trim(), amount: expectAmount(amount, `${name}.amount`) };
}

function once<T>(known: Map<string, T>, name: string, make: () => T): T {
  if (!known.has(name)) known.set(name, make());
  return known.get(name) as T;
}

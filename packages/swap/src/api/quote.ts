// What a swap would cost, before it is offered or accepted.

import type { AbortOptions } from '@quorate/sdk';

import type { Asset, Chain } from '../chains/driver.js';
import { decodeOffer } from '../protocol/offer.js';
import { coinOf } from '../protocol/terms.js';
import { expectFlag } from './create.js';
import { ADVANCE_TOLERANCE, TradePlanner, type PlannedLeg, type Trade } from './trade.js';

/** An amount with all that `formatAmount(it.amount, it)` needs. */
export interface Amount extends Asset {
  amount: bigint;
}

/** One cost of a leg at present prices, in its chain's own coin. */
export interface Fee extends Amount {
  /** The index of the leg. */
  leg: number;
  /**
   * `sending` is what your own wallet spends on its payments. `advance` is what you release to pay
   * for the other side's claim. `claim` comes out of what you take, or of your deposit.
   */
  kind: 'sending' | 'lock' | 'advance' | 'claim' | 'refund';
  /** `them` for a claim that their advance pays on top of a token. */
  payer: 'you' | 'them';
  /** Whether it is a cost only if the swap fails. */
  ifRefunded: boolean;
}

/** What `swaps.quote` gives. */
export interface Quote {
  /** With each token's symbol and decimals as its chain tells them. */
  legs: { give: Amount; take: Amount }[];
  fees: Fee[];
  /** What your own wallet must hold of each asset: what you give, with all deposits and its own fees. */
  needs: Amount[];
}

/** The options of `swaps.quote`. */
export interface QuoteOptions extends AbortOptions {
  /** For trades: as in `swaps.offer`. */
  advance?: boolean | undefined;
}

export async function quoteFor(
  subject: string | Trade | readonly Trade[],
  { advance }: QuoteOptions,
  chains: readonly Chain[],
): Promise<Quote> {
  const planner = new TradePlanner(chains);
  const legs =
    typeof subject === 'string'
      ? [await planner.ofOffer(decodeOffer(subject))]
      : await planner.ofTrades([subject].flat(), expectFlag(advance, 'advance'));
  const quote: Quote = { legs: [], fees: [], needs: [] };
  for (const leg of legs) await addLeg(quote, leg, planner);
  return quote;
}

async function addLeg(
  quote: Quote,
  { own, theirs }: PlannedLeg,
  planner: TradePlanner,
): Promise<void> {
  const [{ funder, refund }, { claimer }] = await Promise.all([
    planner.costsOf(own),
    planner.costsOf(theirs),
  ]);
  const leg = quote.legs.length;
  const fee = (kind: Fee['kind'], chain: Chain, amount: bigint, rest: Partial<Fee> = {}): void => {
    if (amount > 0n)
      quote.fees.push({
        ...coinOf(chain),
        amount,
        leg,
        kind,
        payer: 'you',
        ifRefunded: false,
        ...rest,
      });
  };
  const need = (asset: Asset, amount: bigint): void => {
    const same = quote.needs.find(
      ({ chain, token }) => chain === asset.chain && token === asset.token,
    );
    if (same) same.amount += amount;
    else if (amount > 0n) quote.needs.push({ ...asset, amount });
  };
  const [give, take] = [own, theirs].map(({ asset, coins }) => ({
    ...asset,
    amount: coins.amount,
  })) as [Amount, Amount];
  quote.legs.push({ give, take });

  const [given, received] = [own.advance ?? 0n, theirs.advance ?? 0n];
  need(own.asset, give.amount);
  need(coinOf(own.chain), funder.deposit + funder.sending + (give.token ? given : 0n));
  fee('sending', own.chain, funder.sending);
  fee('lock', own.chain, funder.fee);
  // In the swapped coin it is part of the amount, and so is lost only to a swap that fails.
  fee('advance', own.chain, given, { ifRefunded: !give.token });
  const isCovered = ADVANCE_TOLERANCE * received >= claimer.deposit;
  if (!isCovered) {
    need(coinOf(theirs.chain), claimer.deposit - received + claimer.sending);
    fee('sending', theirs.chain, claimer.sending);
  }
  const isTheirs = take.token !== undefined && received >= claimer.fee;
  fee('claim', theirs.chain, claimer.fee, { payer: isTheirs ? 'them' : 'you' });
  fee('refund', own.chain, refund, { ifRefunded: true });
}

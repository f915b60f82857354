// What a step costs, and what to bid for it.

import { least, most } from '../bigint.js';
import { withMargin, type GasEstimator, type Step } from './gas.js';
import type { Node } from './node.js';

/** How many blocks tell the usual price: the most that geth gives, or else what stricter nodes do. */
const HISTORY = { long: 1024, short: 100 };

export interface Quote {
  base: bigint;
  priority: bigint;
  gas: bigint;
  /** What to keep aside for a rollup that charges for data apart from gas. */
  dataFee: bigint;
}

export interface Bid {
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

export class FeeEstimator {
  constructor(
    private readonly node: Node,
    readonly gasEstimator: GasEstimator,
  ) {}

  /** `more` is the gas that a token takes. */
  async quote(step: Step, more = 0n): Promise<Quote> {
    return this.quoteFor(step, more + (await this.gasEstimator.gas(step)));
  }

  /** For a step whose gas has been estimated. */
  async quoteFor(step: Step, gas: bigint, { fresh = false } = {}): Promise<Quote> {
    const [prices, dataFee] = await Promise.all([
      this.node.prices(),
      this.gasEstimator.dataFee(step, { fresh }),
    ]);
    return { ...prices, gas: withMargin(gas), dataFee };
  }

  /** As `quote`, but scaled down while the base fee is over twice its recent lower quartile. */
  async usualQuote(step: Step): Promise<Quote> {
    const [quote, history] = await Promise.all([
      this.quote(step),
      this.node.baseFees(HISTORY.long).catch(() => this.node.baseFees(HISTORY.short)),
    ]);
    const sorted = history.sort((left, right) => Number(left - right));
    const usual = 2n * (sorted[Math.floor((sorted.length - 1) / 4)] ?? quote.base);
    if (quote.base <= usual) return quote;
    return { ...quote, base: usual, priority: (quote.priority * usual) / quote.base };
  }
}

export function costOf({ base, priority, gas, dataFee }: Quote): bigint {
  return gas * (base + priority) + dataFee;
}

/** 1 with time to spare, 2 in the last two hours, 4 in the last half hour and past the deadline. */
export function urgencyOf(secondsLeft: number): bigint {
  return secondsLeft > 7200 ? 1n : secondsLeft > 1800 ? 2n : 4n;
}

/** A bid of at most `limit` for each unit of gas. Doubling covers six full blocks in a row. */
export function firstBid({ base, priority }: Quote, urgency: bigint, limit: bigint): Bid {
  const maxFeePerGas = least(2n * base + urgency * priority, limit);
  return { maxFeePerGas, maxPriorityFeePerGas: least(urgency * priority, maxFeePerGas) };
}

/** Whether a pending bid should be raised. */
export function isTooLow(
  quote: Quote,
  urgency: bigint,
  pending: Bid,
  blocksWaited: number,
): boolean {
  const price = quote.base + quote.priority;
  const isOutbid =
    pending.maxFeePerGas < price || 2n * pending.maxPriorityFeePerGas < quote.priority;
  // Far above the going price it is not the fee that holds a transaction up, and more would be lost.
  const isOverdue =
    blocksWaited >= 4 / Number(urgency) && pending.maxPriorityFeePerGas < 2n * urgency * price;
  return isOutbid || isOverdue;
}

/** A bid that nodes take in place of `pending`, if there is one within `limit`. */
export function higherBid(
  quote: Quote,
  urgency: bigint,
  limit: bigint,
  pending: Bid,
): Bid | undefined {
  const fresh = firstBid(quote, urgency, limit);
  const floor = raised(pending.maxFeePerGas, 1n);
  if (floor > limit) return undefined;
  const priority = most(fresh.maxPriorityFeePerGas, raised(pending.maxPriorityFeePerGas, urgency));
  const maxFeePerGas = least(most(floor, fresh.maxFeePerGas, quote.base + priority), limit);
  return { maxFeePerGas, maxPriorityFeePerGas: least(priority, maxFeePerGas) };
}

/**
 * A bid that is charged in full, so that a sweep leaves nothing behind. There is none if it would
 * pass `limit`, or be far above the going price.
 */
export function exactBid(
  { base, priority }: Quote,
  limit: bigint,
  pending: Bid | undefined,
): Bid | undefined {
  const fee = most(base + base / 4n + priority, pending ? raised(pending.maxFeePerGas, 1n) : 0n);
  if (fee > least(limit, 2n * (base + priority))) return undefined;
  return { maxFeePerGas: fee, maxPriorityFeePerGas: fee };
}

/** Nodes want both fees a tenth higher, so one eighth is enough. */
function raised(fee: bigint, eighths: bigint): bigint {
  return fee + (fee * eighths) / 8n + 1n;
}

// What a claim or refund pays, and when it is replaced by one that pays more (BIP 125).

import { least, most } from '../bigint.js';
import type { Fees } from './backend.js';
import type { Coin } from './networks.js';

/** The numbers of blocks for which estimates are used. */
export const TARGETS = [2, 6, 12] as const;
/** Nodes refuse to send what pays over 10,000 for a virtual byte. */
const MAX_RATE = 9000;
/** Waiting alone raises a fee to at most this many times the stage's market fee. */
const MAX_OVERBID = { early: 10n, urgent: 25n };
/** Without estimates, waiting is the only sign of the market, so at the deadline it counts for more. */
const MAX_BLIND_OVERBID = 250n;

/**
 * By the blocks that are left: the estimate's target and what it is multiplied by, how many blocks
 * may pass without a confirmation, and the percentage of the fee that is then paid.
 */
const STAGES = [
  { above: 144, target: 12, factor: 1, maxWait: 6, raise: 125n, isUrgent: false },
  { above: 24, target: 6, factor: 1, maxWait: 3, raise: 125n, isUrgent: false },
  { above: 6, target: 2, factor: 1.25, maxWait: 2, raise: 150n, isUrgent: false },
] as const;
const LAST_STAGE = { target: 2, factor: 2, maxWait: 1, raise: 200n, isUrgent: true };

interface Situation {
  amount: bigint;
  /** In virtual bytes. */
  size: number;
  fees: Fees;
  /** Whether `fees` are not the present estimates. */
  isGuess: boolean;
  blocksLeft: number;
  /** Our last transaction's fee, and the blocks since it was made. */
  previous: { fee: bigint; waited: number } | undefined;
  /** The fee of whatever spend is pending, if it is known. */
  pendingFee: bigint | undefined;
  /** Whether that spend is the other party's, and is to be outbid now. */
  outbid: boolean;
}

/** Takes the estimate for the longest target within `target`, or else for the shortest. */
export function rateFor(coin: Coin, { estimates, minimum }: Fees, target: number): number {
  const usable = estimates.filter(([, rate]) => rate > 0).sort(([a], [b]) => a - b);
  const [, rate = 0] = usable.findLast(([blocks]) => blocks <= target) ?? usable[0] ?? [];
  return Math.min(MAX_RATE, Math.max(rate * coin.headroom, minimum || 0, coin.leastRate));
}

/** Whether a payout can pay the market's rate with at most half of its coins. */
export function isAffordable(coin: Coin, { amount, size, fees, blocksLeft }: Situation): boolean {
  const { factor, target } = stageOf(blocksLeft);
  const rate = factor * rateFor(coin, fees, target);
  const fee = BigInt(Math.ceil(rate * size));
  return rate < MAX_RATE && fee <= least(amount / 2n, amount - coin.dust);
}

function stageOf(blocksLeft: number): typeof LAST_STAGE {
  return STAGES.find(({ above }) => blocksLeft > above) ?? LAST_STAGE;
}

/** Gives the previous fee if that transaction should stay. */
export function feeFor(coin: Coin, situation: Situation): bigint {
  const { amount, size, fees, isGuess, blocksLeft, previous, pendingFee, outbid } = situation;
  const stage = stageOf(blocksLeft);
  const at = (rate: number): bigint => BigInt(Math.ceil(rate * size));
  const [market, step] = [at(stage.factor * rateFor(coin, fees, stage.target)), at(coin.leastRate)];
  // Only the estimate, and only at the deadline, can take more than half of the coins.
  const half = amount / 2n;
  const cap = least(amount - coin.dust, at(MAX_RATE), stage.isUrgent ? amount : half);

  const bids = [market];
  if (previous && previous.waited >= stage.maxWait) {
    const raised = most((previous.fee * stage.raise) / 100n, previous.fee + step);
    const urgent = isGuess ? MAX_BLIND_OVERBID : MAX_OVERBID.urgent;
    bids.push(least(raised, half, (stage.isUrgent ? urgent : MAX_OVERBID.early) * market));
  }
  if (outbid) {
    const rival = pendingFee ?? most(market, previous?.fee ?? 0n);
    const bid = most((rival * 3n) / 2n, rival + step);
    if (rival + step <= half) bids.push(least(bid, half));
  }
  const fee = least(most(...bids), cap);
  if (!previous) return fee;
  if (fee < previous.fee + step) return previous.fee;
  // A watcher with the same keys may have gone higher than we did.
  const needed = (pendingFee ?? 0n) + step;
  return needed <= least(half, cap, 2n * fee) ? most(fee, needed) : fee;
}

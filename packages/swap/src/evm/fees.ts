// What a step costs, and what to bid for it.

import {
  concat,
  encodeFunctionData,
  keccak256,
  numberToHex,
  parseAbi,
  slice,
  type Hex,
} from 'viem';

import type { Node } from './node.js';

/** Bounds on the bytes of each signed transaction, and on the gas that it needs beyond them. */
const STEPS = {
  lock: { bytes: 2250, gas: 350_000n },
  claim: { bytes: 230, gas: 90_000n },
  refund: { bytes: 130, gas: 40_000n },
  sweep: { bytes: 130, gas: 0n },
};
type Step = keyof typeof STEPS;

/** The contracts that quote the data fee on the OP Stack and on Scroll. */
const DATA_FEE_ORACLES = [
  '0x420000000000000000000000000000000000000F',
  '0x5300000000000000000000000000000000000002',
] as const;
const NOBODY = '0x000000000000000000000000000000000000dEaD';
const SIZING_LIFE_MS = 30_000;

export interface Quote {
  base: bigint;
  priority: bigint;
  gas: bigint;
  /** What to keep aside for a rollup that charges for data apart from gas. */
  dataFee: bigint;
}
type Sizing = Pick<Quote, 'gas' | 'dataFee'>;

interface Bid {
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

export class Market {
  readonly #node: Node;
  readonly #sizings = new Map<Step, { sizing: Sizing; until: number }>();

  constructor(node: Node) {
    this.#node = node;
  }

  async quote(step: Step): Promise<Quote> {
    const [prices, sizing] = await Promise.all([this.#node.prices(), this.#sizing(step)]);
    return { ...prices, ...sizing };
  }

  /** Asks with filler of the right length, since Arbitrum and others charge for data in gas. */
  async #sizing(step: Step): Promise<Sizing> {
    const known = this.#sizings.get(step);
    if (known && performance.now() < known.until) return known.sizing;
    const filler = incompressible(STEPS[step].bytes);
    const abi = parseAbi(['function getL1Fee(bytes) view returns (uint256)']);
    const question = encodeFunctionData({ abi, args: [filler] });
    const [carriage, ...answers] = await Promise.all([
      this.#node.estimate(NOBODY, { to: NOBODY, data: filler }),
      ...DATA_FEE_ORACLES.map((oracle) => this.#node.call(oracle, question)),
    ]);
    // No transaction can cap this fee, so there must be room for it to rise.
    const dataFee = 2n * BigInt(answers.find((answer) => answer !== '0x') ?? 0);
    const sizing = { gas: carriage + STEPS[step].gas, dataFee };
    this.#sizings.set(step, { sizing, until: performance.now() + SIZING_LIFE_MS });
    return sizing;
  }
}

function incompressible(bytes: number): Hex {
  const words = Array.from({ length: Math.ceil(bytes / 32) }, (_, k) => keccak256(numberToHex(k)));
  return slice(concat(words), 0, bytes);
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

/** A bid that nodes take in place of `pending`, if one is called for and within `limit`. */
export function higherBid(
  quote: Quote,
  urgency: bigint,
  limit: bigint,
  pending: Bid,
  blocksWaited: number,
): Bid | undefined {
  const price = quote.base + quote.priority;
  const isOutbid =
    pending.maxFeePerGas < price || 2n * pending.maxPriorityFeePerGas < quote.priority;
  // Far above the going price it is not the fee that holds a transaction up, and more would be lost.
  const isOverdue =
    blocksWaited >= 4 / Number(urgency) && pending.maxPriorityFeePerGas < 2n * urgency * price;
  if (!isOutbid && !isOverdue) return undefined;

  const fresh = firstBid(quote, urgency, limit);
  const floor = most(raised(pending.maxFeePerGas, 1n), raised(pending.maxPriorityFeePerGas, 1n));
  if (floor > limit) return undefined;
  const priority = most(fresh.maxPriorityFeePerGas, raised(pending.maxPriorityFeePerGas, urgency));
  const maxFeePerGas = least(most(most(floor, fresh.maxFeePerGas), quote.base + priority), limit);
  return { maxFeePerGas, maxPriorityFeePerGas: least(priority, maxFeePerGas) };
}

/** Nodes want both fees a tenth higher, so one eighth is enough. */
function raised(fee: bigint, eighths: bigint): bigint {
  return fee + (fee * eighths) / 8n + 1n;
}

function least(left: bigint, right: bigint): bigint {
  return left < right ? left : right;
}

export function most(left: bigint, right: bigint): bigint {
  return left > right ? left : right;
}

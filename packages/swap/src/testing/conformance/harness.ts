import type { Chain, ChainSource } from '../../chains/driver.js';
import { invalid } from '../../common/errors.js';

/**
 * A driver, and control of the test chain behind it. That chain must mine only when it is told to.
 * Each method may be synchronous.
 */
export interface DriverHarness {
  /** Gives a driver that remembers nothing, as after a restart. */
  connect(): Chain | Promise<Chain>;
  /** One that has never been used. */
  newAddress(): string | Promise<string>;
  /** Sends a payment, and does not mine it. */
  pay(address: string, amount: bigint, token?: string): unknown;
  /** What the blocks hold for an address. */
  balance(address: string, token?: string): bigint | Promise<bigint>;
  /** The first of these blocks takes all that is pending. */
  mine(blocks: number): unknown;
  /** Mines until the tip has at least these ticks. */
  advanceTo(ticks: number): unknown;
  /** Replaces the newest blocks by empty ones, and forgets their transactions. */
  reorganise?: ((depth: number) => unknown) | undefined;
  /** Builds a driver from its `source`, as your watcher would. */
  fromSource?: ((source: ChainSource) => Chain | Promise<Chain>) | undefined;
  /** The contract of a token that `pay` can send 100 whole units of. */
  token?: string | undefined;
  /** Pauses that token, or ends the pause. */
  setPaused?: ((paused: boolean) => unknown) | undefined;
}

/** By name. */
export type Checks = Record<string, (harness: DriverHarness) => Promise<'skipped' | void>>;

const REQUIRED = ['connect', 'newAddress', 'pay', 'balance', 'mine', 'advanceTo'] as const;

export function expectHarness(harness: DriverHarness): DriverHarness {
  const missing = REQUIRED.filter((name) => typeof harness?.[name] !== 'function');
  if (missing.length > 0) throw invalid(`The harness lacks ${missing.join(', ')}.`);
  return harness;
}

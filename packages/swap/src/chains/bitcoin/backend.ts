// All that a chain asks of the server behind it.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { failure } from '../../common/errors.js';
import type { Tip } from '../driver.js';
import type { Funding, Movement } from './transaction.js';

/** Where a chain is read from. Make one with `esplora` or `nodeRpc`: its members are no promise. */
export interface Backend {
  /** @internal JSON that names it, without any password. */
  readonly source:
    | { kind: 'esplora'; urls: string[] }
    | { kind: 'node'; url: string; cookieFile?: string };
}

export interface BackendDriver extends Backend {
  /** How many escrows `unspent` can look at for the price of a request or two. */
  readonly escrowsPerRequest: number;
  connect(expected: Expectations): Client;
}

export interface Expectations {
  chain: string;
  genesis: string;
  leastDeposit: bigint;
  /** Judges a server's newest block by its height and its time in seconds. */
  isStale(height: number, time: number): boolean;
}

export interface Watched {
  /** In hex. */
  script: string;
  address: string;
  since: number;
  locktime: number;
}

export interface HistoryEntry {
  movement: Movement;
  /** Missing in the mempool. */
  height: number | undefined;
}

export interface History {
  /** The height of the tip that the entries belong to. */
  height: number;
  entries: HistoryEntry[];
  /** Set if blocks are pruned. All that is unspent is listed, but not all that came and went. */
  gap?: QuorateError | undefined;
}

export type Output = Pick<Funding, 'outpoint' | 'amount'>;

/** Fee rates for a virtual byte. */
export interface Fees {
  /** Pairs of a number of blocks and the rate for being confirmed within them. There may be none. */
  estimates: [number, number][];
  /** What the mempool demands, or 0 if that is unknown. */
  minimum: number;
}

export interface Client {
  tip(): Promise<Tip>;
  history(watched: Watched): Promise<History>;
  /** Each escrow's outputs that are worth spending and unspent, counting the mempool. */
  unspent(all: readonly Watched[]): Promise<Output[][]>;
  /** The depth of a mined transaction, known by its first output while that is unspent. */
  depthOf?(txid: string): Promise<number | undefined>;
  fees(): Promise<Fees>;
  broadcast(raw: string): Promise<void>;
}

/** Reading a reply of the wrong shape throws all sorts of errors, which become one. */
export function asFailure(error: unknown, server: string): QuorateError {
  if (error instanceof QuorateError) return error;
  return failure(`${server} gave a reply that cannot be read. Check its URL.`, error);
}

export function wholeNumber(value: unknown): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 0) return value;
  throw new TypeError('Expected a whole number.');
}

export function hashText(value: unknown): string {
  if (typeof value === 'string' && /^[0-9a-f]{64}$/.test(value)) return value;
  throw new TypeError('Expected a hash.');
}

/** Back ends put 0, -1 or words in place of an estimate that they lack. */
export function usableEstimates(pairs: readonly [number, unknown][]): Fees['estimates'] {
  return pairs.filter(
    (pair): pair is [number, number] => pair[0] > 0 && typeof pair[1] === 'number' && pair[1] > 0,
  );
}

export function checkGenesis(genesis: unknown, expected: Expectations, server: string): void {
  if (hashText(genesis) !== expected.genesis)
    throw failure(`${server} serves another chain than ${expected.chain}. Check its URL.`);
}

export function checkReached(height: number, { since }: Watched, server: string): void {
  if (height < since)
    throw failure(
      `${server} is at block ${height}, before the swap began at ${since}. Let it catch up.`,
    );
}

export function checkGenuine(movements: readonly Movement[], server: string): void {
  if (movements.some(({ isGenuine }) => !isGenuine))
    throw failure(
      `${server} showed a transaction that does not match its id. Use another back end.`,
    );
}

/** The payments that none of these entries spends. */
export function unspentIn(entries: readonly HistoryEntry[]): Funding[] {
  const movements = entries.map(({ movement }) => movement);
  const spent = new Set(movements.flatMap((one) => (one.kind === 'spending' ? one.outpoint : [])));
  return movements.filter(
    (one): one is Funding => one.kind === 'funding' && !spent.has(one.outpoint),
  );
}

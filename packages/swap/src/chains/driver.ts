// All that the engine knows of a chain. A chain keeps no state of a swap, and every method may be
// called again and again. One that cannot reach its back end rejects within a bounded time.

import type { AbortOptions, QuorateError } from '@quorate/sdk';

/** A reading of a chain's clock. Ticks are blocks, or seconds where time locks use timestamps. */
export interface Tip {
  ticks: number;
  /** Whether the newest block is so old that the back end must be lagging. */
  stale: boolean;
}

/** Coins that go to the claimer with a signature by `funder`, or back from `locktime` on. */
export interface Escrow {
  /** The key that pre-signs the claim. All keys are compressed SEC1. */
  funder: Uint8Array;
  claimer: Uint8Array;
  /** The funder's key for paying fees, on chains that have accounts. */
  account: Uint8Array;
  /** Of the chain's own coin, the only one that an offer of version 1 can name. */
  amount: bigint;
  /** In ticks. A refund is possible once the tip has reached it. */
  locktime: number;
  /** The tip when the escrow was agreed. No earlier payment matters. */
  since: number;
}

/** One payment into an escrow. A depth is 0 in the mempool, and 1 in the newest block. */
export interface Deposit {
  /** Names it on its chain, in at most 100 characters. */
  id: string;
  amount: bigint;
  depth: number;
  spend: Spend | undefined;
}

export interface Deposits {
  found: Deposit[];
  /** Says that the back end lacks old blocks, so a deposit that is spent may be missing. */
  gap?: QuorateError | undefined;
}

export interface Spend {
  kind: 'claim' | 'refund';
  depth: number;
  /** For a claim, the funder's signature: compact, or strict DER with no sighash byte. */
  signature: Uint8Array | undefined;
  /** What a pending one pays, where that is known and a rival must outbid it. */
  fee?: bigint;
}

/** What the user's own wallet must pay. */
export interface RequiredPayment {
  /** `gas` is for fees, and what is left of it comes back. */
  purpose: 'escrow' | 'gas';
  address: string;
  amount: bigint;
}

/** A step that the user may have to pay for first. */
export type PaidStep = 'lock' | 'claim' | 'refund';

/** The funder's signature of a claim, with its recovery id. */
export interface Signed {
  signature: Uint8Array;
  recovery: number;
}

/** What a transaction is to do, with the keys that it needs. */
export type Transfer =
  /** Moves a payment from the funder's account into the escrow, on chains that have accounts. */
  | { kind: 'lock'; accountKey: Uint8Array }
  | ({ kind: 'claim'; deposit: Deposit; claimerKey: Uint8Array; to: string } & Signed)
  | { kind: 'refund'; deposit: Deposit; funderKey: Uint8Array; accountKey: Uint8Array; to: string }
  /** Empties the account of this secret key, on chains that have accounts. */
  | { kind: 'sweep'; key: Uint8Array; to: string };

/**
 * A signed transaction, as JSON. A chain may add what it needs to replace it, and a `warning` for
 * the user if its fee rests on a guess.
 */
export interface Transaction {
  id: string;
  /** In hex. */
  raw: string;
  [detail: string]: string | number;
}

/** What the fee of a transaction depends on. */
export interface FeeTerms {
  tip: Tip;
  /** Until it is too late to be confirmed. It may be negative or infinite. */
  secondsLeft: number;
  /** The last transaction for the same transfer, which may or may not have been broadcast. */
  previous: Transaction | undefined;
  /**
   * Set for a claim that would be the first to show y. It is then given only if it is sure to
   * succeed at present fees. Any other payout is given on a best effort.
   */
  isFirstClaim?: boolean | undefined;
}

/** Asks after the keys that one party of an escrow holds. */
export interface BalanceQuery {
  escrow: Escrow;
  holder: 'funder' | 'claimer';
  /** A deposit that is the other party's by now, even if it is unspent. */
  except: string | undefined;
}

/** One blockchain, for `Swaps.open`. Make one with `bitcoin`, `litecoin` or `evm`. */
export interface Chain {
  /** Such as `bitcoin:regtest` or `eip155:31337`. Both parties must use the same. */
  readonly id: string;
  readonly symbol: string;
  readonly decimals: number;
  /** Whether its coins may be worth something. */
  readonly mainnet: boolean;
  /** The depth at which a transaction counts as final. */
  readonly confirmations: number;

  /** Gives an address in its usual form, or throws `invalid-argument`. */
  checkAddress(address: string): string;
  /** The least amount that is worth an escrow at present fees. */
  minimum(options?: AbortOptions): Promise<bigint>;
}

/** What can be known of a chain without its back end. */
export type ChainRules = Pick<ChainDriver, 'id' | 'symbol' | 'decimals' | 'confirmations' | 'pace'>;

/** What every `Chain` also is. It is not public. */
export interface ChainDriver extends Chain {
  /**
   * Typical seconds for a block and for a tick, and by what factor ticks may run fast or slow.
   * `finality` is in seconds too, for a chain that needs longer than its `confirmations` take.
   */
  readonly pace: { block: number; tick: number; drift: number; finality?: number };
  /** How many queries `holdsCoins` can answer for the price of a request or two. */
  readonly queriesPerRequest: number;
  readonly source: ChainSource;

  /** Rejects with `invalid-argument` if that address would refuse a payout. */
  checkPayee(address: string): Promise<void>;
  /** Rejects if the back end is of another chain. */
  tip(): Promise<Tip>;
  /**
   * The deposits that are worth spending, each checked against the escrow's script. `sent` has our
   * own transactions, by which a back end without old blocks can still tell how one was spent.
   */
  deposits(escrow: Escrow, sent?: readonly Transaction[]): Promise<Deposits>;
  /**
   * For swaps that have ended: whether each query's keys control coins that a refund or a sweep
   * would move, now or once the lock opens. Unconfirmed payments count. It needs no old blocks.
   */
  holdsCoins(queries: readonly BalanceQuery[]): Promise<boolean[]>;
  /** What `funder` signs to let a deposit be claimed. */
  digest(escrow: Escrow, deposit: Deposit): Uint8Array;
  /**
   * What must still be paid in before that step can be taken, if anything. `pending` says that the
   * fee of a claim is on its way: it is not asked for again, and not yet relied on.
   */
  requiredPayment(
    escrow: Escrow,
    step: PaidStep,
    deposits: readonly Deposit[],
  ): Promise<RequiredPayment | 'pending' | undefined>;
  /** What `requiredPayment` would now ask for fees, on top of any coins, for a new escrow. */
  feeDeposit(step: PaidStep): Promise<bigint>;
  /**
   * Gives the transaction that should be pending now: `previous`, or a replacement with a higher
   * fee. Gives `undefined` if there is nothing to send, which for a sweep means that it is final.
   * It never shows a claim's signature to the back end: only `broadcast` does.
   */
  prepare(escrow: Escrow, transfer: Transfer, terms: FeeTerms): Promise<Transaction | undefined>;
  /** A rejection proves nothing: the transaction may be known or mined already. */
  broadcast(transaction: Transaction): Promise<void>;
}

/** JSON from which the watcher builds a chain again. It holds no password. */
export type ChainSource = Readonly<Record<string, unknown>>;

// All that the engine knows of a chain.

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
  amount: bigint;
  /** The contract of the token that it holds. Missing for the chain's own coin. */
  token?: string | undefined;
  /**
   * Of the chain's own coin: what the funder can release to the claimer, to pay for the claim. It is
   * part of `amount`, or on top of a token. Missing if the claimer pays for itself.
   */
  advance?: bigint | undefined;
  /** In ticks. A refund is possible once the tip has reached it. */
  locktime: number;
  /** The tip when the escrow was agreed. No earlier payment matters. It may differ between the parties. */
  since: number;
}

/** One payment into an escrow. A depth is 0 in the mempool, and 1 in the newest block. */
export interface Deposit {
  /** Names it on its chain, the same for both parties, in at most 100 characters. */
  id: string;
  /** What was paid, which may not be what was agreed. It stays the same once it is spent. */
  amount: bigint;
  depth: number;
  spend: Spend | undefined;
  /** The id of the transaction that made it, where that is known. It is only shown. */
  transaction?: string | undefined;
  /** The depth at which the advance was released, if it was. `amount` still counts it. */
  advanceDepth?: number | undefined;
  /** Set while its token would not let it be paid out. Nothing is signed for it then. */
  frozen?: boolean | undefined;
}

/** What a chain shows of one escrow. */
export interface Deposits {
  found: Deposit[];
  /** Says that the back end lacks old blocks, so a deposit that is spent may be missing. */
  gap?: QuorateError | undefined;
}

/** The transaction that pays a deposit out. */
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
  /** The contract of the token to pay in. Missing for the chain's own coin. */
  token?: string | undefined;
  /** The same as a link for a wallet, as in BIP 21 or EIP-681. */
  uri: string;
}

/** A step that the user may have to pay for first. A sweep is of the funder's or the claimer's account. */
export type PaidStep = 'lock' | 'advance' | 'claim' | 'refund' | 'funder-sweep' | 'claimer-sweep';

/** A chain's own coin, or a token on it. `formatAmount` and `parseAmount` take one. */
export interface Asset {
  /** A chain's `id`. */
  chain: string;
  /** The token's contract. It alone tells which token this is: anybody can copy a symbol. */
  token?: string | undefined;
  symbol: string;
  decimals: number;
}

/** What is known of an escrow before it is agreed. */
export interface EscrowPlan {
  amount: bigint;
  token?: string | undefined;
  hasAdvance: boolean;
}

/** What one party's part in an escrow costs at present fees, in the chain's own coin. */
export interface Cost {
  /** What the swap's own transactions spend, until all is at the user's address. */
  fee: bigint;
  /** What `requiredPayment` would ask for beforehand to cover that. What is left comes back. */
  deposit: bigint;
  /** What the user's own wallet is likely to spend on sending the payments. */
  sending: bigint;
}

/** What an escrow costs its funder and its claimer. */
export interface Costs {
  funder: Cost;
  /** As if there were no advance. An advance is as large as this deposit, and takes its place. */
  claimer: Cost;
  /** The funder's further fee if the swap fails. */
  refund: bigint;
}

/** The funder's signature of a claim, with its recovery id. */
export interface Signed {
  signature: Uint8Array;
  recovery: number;
}

/** What a transaction is to do, with the keys that it needs. */
export type Transfer =
  /** Moves a payment from the funder's account into the escrow, on chains that have accounts. */
  | { kind: 'lock'; accountKey: Uint8Array }
  /** Releases the escrow's advance to the claimer. */
  | { kind: 'advance'; accountKey: Uint8Array }
  | ({ kind: 'claim'; deposit: Deposit; claimerKey: Uint8Array; to: string } & Signed)
  | { kind: 'refund'; deposit: Deposit; funderKey: Uint8Array; accountKey: Uint8Array; to: string }
  /** Pays out all that this secret key controls, on chains that have accounts. */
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

/** Typical seconds for a block and for a tick, and by what factor ticks may run fast or slow. */
export interface Pace {
  block: number;
  tick: number;
  drift: number;
  /** Seconds until a block is final, for a chain that needs longer than its `confirmations` take. */
  finality?: number | undefined;
}

/** What can be known of a chain without its back end. */
export type ChainRules = Pick<Chain, 'id' | 'symbol' | 'decimals' | 'confirmations' | 'pace'>;

/**
 * One blockchain, for `Swaps.open`. Make one with `bitcoin`, `litecoin` or `evm`, or write your own.
 * It keeps no state of a swap, and every method may be called again and again. One that cannot
 * reach its back end rejects within a bounded time.
 */
export interface Chain {
  /** Such as `bitcoin:regtest` or `eip155:31337`. Both parties must use the same. */
  readonly id: string;
  readonly symbol: string;
  readonly decimals: number;
  /** Whether its coins may be worth something. */
  readonly mainnet: boolean;
  /** The depth at which a transaction counts as final. */
  readonly confirmations: number;
  readonly pace: Pace;
  /** Whether its escrows can hold an advance. */
  readonly canAdvance: boolean;
  /** How many queries `holdsCoins` can answer for the price of a request or two. */
  readonly queriesPerRequest: number;
  readonly source: ChainSource;

  /** Gives an address in its usual form, or throws `invalid-argument`. */
  checkAddress(address: string): string;
  /** The least amount of its own coin that is worth an escrow at present fees. */
  minimum(options?: AbortOptions): Promise<bigint>;
  /**
   * Reads a token's symbol and decimals from the chain, and gives its contract in the usual form.
   *
   * @throws `invalid-argument` if no token is there, as on a chain that has none.
   */
  readToken(token: string, options?: AbortOptions): Promise<Asset & { token: string }>;
  /** Rejects with `unsafe-terms` unless that much of the token would pass through an escrow to `payee`, whole. */
  checkToken(token: string, amount: bigint, payee: string): Promise<void>;
  /** For a new escrow. It may reject as `checkToken` does. */
  costs(plan: EscrowPlan): Promise<Costs>;
  /** Rejects with `invalid-argument` if that address would refuse a payout. */
  checkPayee(address: string): Promise<void>;
  /** Rejects if the back end is of another chain. */
  tip(): Promise<Tip>;
  /**
   * The deposits that are worth spending, spent or not, each checked against the escrow's script.
   * `sent` has our own transactions, of both chains, by which a back end without old blocks can
   * still tell how one was spent.
   */
  deposits(escrow: Escrow, sent?: readonly Transaction[]): Promise<Deposits>;
  /**
   * For swaps that have ended: whether each query's keys control coins that a refund or a sweep
   * would move, now or once the lock opens. Unconfirmed payments count. It needs no old blocks.
   */
  holdsCoins(queries: readonly BalanceQuery[]): Promise<boolean[]>;
  /**
   * The 32 bytes that `funder` signs to let a deposit be claimed. Both parties must get the same, so
   * they depend neither on `since` nor on more of the deposit than its `id` and `amount`.
   */
  digest(escrow: Escrow, deposit: Deposit): Uint8Array;
  /**
   * What must still be paid in before that step can be taken, if anything. `pending` says that the
   * fee of a claim is on its way: it is not asked for again, and not yet relied on. An advance
   * counts towards that fee even before it is released. `fund` is called only once for each purpose
   * of a step, so ask for all that is lacking.
   */
  requiredPayment(
    escrow: Escrow,
    step: PaidStep,
    deposits: readonly Deposit[],
  ): Promise<RequiredPayment | 'pending' | undefined>;
  /**
   * Gives the transaction that should be pending now: `previous`, or a replacement with a higher
   * fee. Gives `undefined` if there is nothing to send, which for a sweep means that it is final.
   * It never shows a claim's signature to the back end: only `broadcast` does.
   */
  prepare(escrow: Escrow, transfer: Transfer, terms: FeeTerms): Promise<Transaction | undefined>;
  /** A rejection proves nothing: the transaction may be known or mined already. */
  broadcast(transaction: Transaction): Promise<void>;
}

/** JSON that a recovery file keeps, from which the watcher builds a chain again. It holds no password. */
export interface ChainSource {
  readonly kind: string;
  readonly [option: string]: unknown;
}

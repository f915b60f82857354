import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, Deposit, Deposits, Due, Escrow, Intent, Tip, Transaction } from '../chain.js';
import type { Leg, Side, SwapState, TimeLock } from '../state.js';
import { latest, soonest } from '../timing.js';
import type { KeptLocks } from './locks.js';
import type { Post } from './post.js';
import { escrowsOf, type Terms } from './terms.js';

export const SIDES = ['own', 'theirs'] as const;

/** What the user must pay from their own wallet. */
export interface Payment extends Due {
  chain: string;
  /** Do not pay after this. */
  by: Date | undefined;
}

export interface Broadcast {
  chain: Chain;
  transaction: Transaction;
  kind: Intent['kind'];
  /** Whether the chain shows a pending spend of this kind, which may be an earlier version. */
  isSeen: boolean;
}

/** One leg in one pass: what the chains show of it, and what is to be done once the state is stored. */
export class Scene {
  readonly tips: Partial<Record<Side, Tip>> = {};
  /** Missing for a chain that did not answer, which is not the same as empty. */
  readonly deposits: Partial<Record<Side, Deposits>> = {};
  readonly payments: { payment: Payment; isNew: boolean }[] = [];
  broadcasts: Broadcast[] = [];
  readonly problems: QuorateError[] = [];
  /** Whether the fee of our claim is provided for. */
  canClaim = false;

  constructor(
    readonly leg: Leg,
    readonly terms: Terms,
    readonly post: Post,
    readonly keptLocks: KeptLocks = new Map(),
  ) {}

  async survey(tipOf: (chain: Chain) => Promise<Tip>): Promise<void> {
    const escrows = escrowsOf(this.terms, this.leg);
    const sent = Object.values(this.leg.transactions);
    const look = async (side: Side): Promise<void> => {
      const chain = this.terms.chains[side];
      const tip = (this.tips[side] = await tipOf(chain));
      if (escrows) this.deposits[side] = await chain.deposits(escrows[side], sent);
      const gap = this.deposits[side]?.gap;
      if (gap && this.leg.deposits[side] !== undefined && !this.leg.outcome)
        this.problems.push(gap);
      if (tip.stale)
        throw new QuorateError(
          'chain-failed',
          `The back end of ${chain.id} is lagging. Nothing is funded or signed until it catches up.`,
        );
    };
    await Promise.all(SIDES.map((side) => this.attempt(() => look(side))));
  }

  /** A fault on one chain or leg must not keep the others from being served. */
  async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (cause) {
      this.problems.push(
        cause instanceof QuorateError
          ? cause
          : new QuorateError('chain-failed', `A chain failed: ${String(cause)}`, { cause }),
      );
    }
  }

  /** Only for a leg whose time locks are agreed. */
  escrow(side: Side): Escrow {
    return (escrowsOf(this.terms, this.leg) as Record<Side, Escrow>)[side];
  }

  get isFresh(): boolean {
    return SIDES.every((side) => this.tips[side]?.stale === false);
  }

  /** The least number of seconds until an escrow can be refunded, by the chain and by our clock. */
  left(side: Side): number {
    const [lock, tip] = [this.leg.locks?.[side], this.tips[side]];
    if (!lock) return Infinity;
    const byChain = tip ? soonest(this.terms.chains[side], lock.locktime - tip.ticks) : Infinity;
    return Math.min(byChain, (lock.soonest - Date.now()) / 1000);
  }

  /** The most, or `Infinity` if the chain did not answer. */
  leftAtMost(side: Side): number {
    const [lock, tip] = [this.leg.locks?.[side], this.tips[side]];
    return lock && tip ? latest(this.terms.chains[side], lock.locktime - tip.ticks) : Infinity;
  }

  /** Seconds until it is too late for a step. */
  until(step: keyof Terms['schedule']): number {
    return this.left(this.terms.early) - this.terms.schedule[step];
  }

  timeLock(side: Side, locktime: number): TimeLock {
    const since = (this.tips[side] as Tip).ticks;
    return {
      locktime,
      since,
      soonest: Date.now() + 1000 * soonest(this.terms.chains[side], locktime - since),
    };
  }

  isFinal(side: Side, { depth }: { depth: number }): boolean {
    return depth >= this.terms.chains[side].confirmations;
  }

  /** The deposit that the pre-signatures are for. */
  pinned(side: Side): Deposit | undefined {
    return this.deposits[side]?.find(({ id }) => id === this.leg.deposits[side]);
  }

  /** That deposit, if it is final, unspent and of the agreed amount, by a back end that is up to date. */
  secured(side: Side): Deposit | undefined {
    const deposit = this.pinned(side);
    const sound =
      deposit &&
      !deposit.spend &&
      deposit.amount >= this.terms.coins[side].amount &&
      this.isFinal(side, deposit);
    return sound && this.isFresh ? deposit : undefined;
  }

  /** Whether our lock has opened. */
  get isOpen(): boolean {
    return (this.tips.own?.ticks ?? -Infinity) >= (this.leg.locks?.own.locktime ?? Infinity);
  }

  /** Whether their coins are ours for good. A restored copy may not know which deposit that was. */
  get isPaid(): boolean {
    return (this.deposits.theirs ?? []).some(
      ({ amount, spend }) =>
        amount >= this.terms.coins.theirs.amount &&
        spend?.kind === 'claim' &&
        this.isFinal('theirs', spend),
    );
  }

  get storedClaim(): Transaction | undefined {
    return this.leg.transactions[`claim ${this.leg.deposits.theirs}`];
  }

  /** The user's own address on that side's chain. */
  addressIn({ addresses }: SwapState, side: Side): string {
    return addresses[this.terms.chains[side].id] as string;
  }

  drop(reason: string): void {
    this.leg.dropped ??= reason;
  }

  /** Asks the user for what a step still lacks, and gives whether it lacks nothing. */
  async provide(
    side: Side,
    step: 'lock' | 'claim' | 'refund',
    occasion: string,
    seconds: number,
  ): Promise<boolean> {
    const chain = this.terms.chains[side];
    const deposits = this.deposits[side];
    if (!deposits) return false;
    const due = await chain.due(this.escrow(side), step, deposits);
    if (!due) return true;
    if (due === 'pending') return false;
    // The wallet is called once for each occasion, so that no crash or slow chain makes it pay twice.
    const isNew = !this.leg.asked.includes(occasion);
    if (isNew) this.leg.asked.push(occasion);
    this.payments.push({ payment: { ...due, chain: chain.id, by: dateIn(seconds) }, isNew });
    return false;
  }

  /** Keeps a transaction pending, and gives whether there is one. */
  async pursue(side: Side, intent: Intent, secondsLeft: number): Promise<boolean> {
    const transaction = await this.prepare(side, intent, secondsLeft);
    if (transaction) this.keepPending(side, intent, transaction);
    return transaction !== undefined;
  }

  /** Signs what should be pending, and changes nothing. */
  prepare(
    side: Side,
    intent: Intent,
    secondsLeft: number,
    isFirstClaim = false,
  ): Promise<Transaction | undefined> {
    return this.terms.chains[side].prepare(this.escrow(side), intent, {
      // A claim cannot wait for a back end that gives no tip.
      tip: this.tips[side] ?? { ticks: this.escrow(side).since, stale: true },
      secondsLeft,
      previous: this.leg.transactions[nameOf(side, intent)],
      isFirstClaim,
    });
  }

  keepPending(side: Side, intent: Intent, transaction: Transaction): void {
    const chain = this.terms.chains[side];
    this.leg.transactions[nameOf(side, intent)] = transaction;
    const isSeen = 'deposit' in intent && intent.deposit.spend?.kind === intent.kind;
    this.broadcasts.push({ chain, transaction, kind: intent.kind, isSeen });
    if (transaction.warning !== undefined)
      this.problems.push(new QuorateError('chain-failed', String(transaction.warning)));
  }
}

function nameOf(side: Side, intent: Intent): string {
  return [intent.kind, 'deposit' in intent ? intent.deposit.id : side].join(' ');
}

export function dateIn(seconds: number): Date | undefined {
  return Number.isFinite(seconds) ? new Date(Date.now() + Math.max(0, seconds) * 1000) : undefined;
}

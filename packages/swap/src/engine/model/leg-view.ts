import type { ChainRules, Deposit, Escrow, Tip, Transaction } from '../../chains/driver.js';
import { backupName, SIDES, type Leg, type Side, type TimeLock } from '../../protocol/state.js';
import { escrowsOf, type Terms } from '../../protocol/terms.js';
import { latest, soonest } from '../../protocol/timing.js';
import type { LegObservation } from './observation.js';

/** What a leg's state and an observation of it mean at one moment. It reads and changes nothing. */
export class LegView<C extends ChainRules = ChainRules> {
  constructor(
    readonly index: number,
    readonly leg: Leg,
    readonly terms: Terms<C>,
    readonly seen: LegObservation,
    readonly now: number,
  ) {}

  /** Only for a leg whose time locks are agreed. */
  escrow(side: Side): Escrow {
    return (escrowsOf(this.terms, this.leg) as Record<Side, Escrow>)[side];
  }

  /** Missing if the chain did not answer. */
  deposits(side: Side): Deposit[] | undefined {
    return this.seen.deposits[side]?.found;
  }

  get isFresh(): boolean {
    return SIDES.every((side) => this.seen.tips[side]?.stale === false);
  }

  /** Whether the relay holds the leg's pre-signatures as they are now. */
  get isBackedUp(): boolean {
    return this.seen.backedUp === backupName(this.leg);
  }

  /** The least number of seconds until an escrow can be refunded, by the chain and by our clock. */
  left(side: Side, now = this.now): number {
    const [lock, tip] = [this.leg.locks?.[side], this.seen.tips[side]];
    if (!lock) return Infinity;
    const byChain = tip ? soonest(this.terms.chains[side], lock.locktime - tip.ticks) : Infinity;
    return Math.min(byChain, (lock.soonest - now) / 1000);
  }

  /** The most, or `Infinity` if the chain did not answer. */
  leftAtMost(side: Side): number {
    const [lock, tip] = [this.leg.locks?.[side], this.seen.tips[side]];
    return lock && tip ? latest(this.terms.chains[side], lock.locktime - tip.ticks) : Infinity;
  }

  /** Seconds until it is too late for a step. */
  until(step: keyof Terms['schedule']): number {
    return this.left(this.terms.early) - this.terms.schedule[step];
  }

  dateIn(seconds: number): Date | undefined {
    return Number.isFinite(seconds) ? new Date(this.now + Math.max(0, seconds) * 1000) : undefined;
  }

  timeLock(side: Side, locktime: number): TimeLock {
    const since = (this.seen.tips[side] as Tip).ticks;
    const seconds = soonest(this.terms.chains[side], locktime - since);
    return { locktime, since, soonest: this.now + 1000 * seconds };
  }

  isFinal(side: Side, { depth }: { depth: number }): boolean {
    return depth >= this.terms.chains[side].confirmations;
  }

  /** The deposit that the pre-signatures are for. */
  pinned(side: Side): Deposit | undefined {
    return this.deposits(side)?.find(({ id }) => id === this.leg.deposits[side]);
  }

  /** That deposit, if it is final, free to be claimed and of the agreed amount, by a back end that is up to date. */
  secured(side: Side): Deposit | undefined {
    const deposit = this.pinned(side);
    if (!deposit || deposit.spend || deposit.frozen || !this.isFresh) return undefined;
    const isEnough = deposit.amount >= this.terms.coins[side].amount;
    return isEnough && this.isFinal(side, deposit) ? deposit : undefined;
  }

  /** Whether that deposit's advance is the claimer's for good, or it has none. */
  isAdvanced(side: Side): boolean {
    const depth = this.pinned(side)?.advanceDepth ?? 0;
    return !this.terms.advances[side] || this.isFinal(side, { depth });
  }

  /** Whether our lock has opened. */
  get isLockOpen(): boolean {
    return (this.seen.tips.own?.ticks ?? -Infinity) >= (this.leg.locks?.own.locktime ?? Infinity);
  }

  /** Whether their coins are ours for good. A restored copy may not know which deposit that was. */
  get hasReceived(): boolean {
    return (this.deposits('theirs') ?? []).some(
      ({ amount, spend }) =>
        amount >= this.terms.coins.theirs.amount &&
        spend?.kind === 'claim' &&
        this.isFinal('theirs', spend),
    );
  }

  get storedClaim(): Transaction | undefined {
    return this.leg.transactions[`claim ${this.leg.deposits.theirs}`];
  }
}

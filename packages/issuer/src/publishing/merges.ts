// Merges orders with each linked peer, and finds out whether this node may have missed any.

import type { Channel } from '../mesh/channel.js';
import { hasCode } from '../errors.js';
import type { RevocationRpc } from '../revocation/messages.js';
import type { Orders } from '../revocation/orders.js';
import type { SigningContext } from '../signing/context.js';
import { writeState } from '../store/revocation-state.js';
import { isBehind, WEEK } from '../store/revocations.js';

/** Milliseconds until the next merge, after one that worked and one that failed. */
const [ROUTINE, RETRY] = [600_000, 2_000];
/** How often a node notes that it is in touch with the committee. */
const HOUR = 3_600_000;
/** For peers that are up to dial again after a dial that hung, and for a first merge to end. */
export const GRACE = { redial: 15_000, firstMerge: 60_000 };

interface Merge {
  /** By `performance.now()`. */
  due: number;
  isRunning: boolean;
  hasWorked?: true;
}

export class Merges {
  readonly #merges = new WeakMap<Channel, Merge>();
  /** By peer: when the last merge that worked began. */
  readonly #mergedWith = new Map<number, number>();
  #wasBehind = false;
  /** When it last had too few peers to sign, by `performance.now()`. */
  #cutOffAt = performance.now();

  constructor(
    private readonly context: Pick<SigningContext, 'store' | 'size' | 'threshold' | 'onFailure'>,
    private readonly peers: RevocationRpc,
    private readonly orders: Orders,
    private readonly closed: AbortSignal,
    private readonly onMerged: () => void,
  ) {}

  /**
   * Whether it has merged with enough peers to have met a signer of every order, or has waited for that.
   * Otherwise t nodes that come back together would sign a head without the orders that they missed.
   */
  get isSettled(): boolean {
    const { size, threshold } = this.context;
    const open = this.peers.channels;
    const merged = open.filter((channel) => this.#mergeOf(channel).hasWorked);
    const patience = merged.length < open.length ? GRACE.firstMerge : GRACE.redial;
    return countPeers(merged) >= size - threshold || performance.now() - this.#cutOffAt > patience;
  }

  /** Starts the merges that are due. It takes and gives the time that the store has as `merged`. */
  async tick(mergedAt: number | undefined): Promise<number> {
    const { store, size, threshold } = this.context;
    const now = Date.now();
    const behind = isBehind(mergedAt);
    for (const channel of this.peers.channels) {
      if (behind && !this.#wasBehind) this.repeat(channel);
      this.#startIfDue(channel);
    }
    this.#wasBehind = behind;
    if (1 + countPeers(this.peers.channels) < threshold) this.#cutOffAt = performance.now();
    const since = now - (behind ? WEEK : HOUR);
    const count = 1 + [...this.#mergedWith.values()].filter((time) => time > since).length;
    const isInTouch = count >= (behind ? size : threshold);
    if (mergedAt !== undefined && (!isInTouch || Math.abs(now - mergedAt) < HOUR)) return mergedAt;
    await store.write((sql) => writeState(sql, 'merged', now));
    return now;
  }

  repeat(channel: Channel, pause = 0): void {
    const merge = this.#mergeOf(channel);
    merge.due = Math.min(merge.due, performance.now() + pause);
  }

  /** For orders of this channel that were not stored. */
  onFailure(channel: Channel, error: unknown): void {
    if (this.closed.aborted) return;
    if (hasCode(error, 'misbehaviour')) channel.close(error);
    this.context.onFailure(error);
    this.repeat(channel, RETRY);
  }

  #mergeOf(channel: Channel): Merge {
    const merge = this.#merges.get(channel) ?? { due: 0, isRunning: false };
    this.#merges.set(channel, merge);
    return merge;
  }

  #startIfDue(channel: Channel): void {
    const [merge, began] = [this.#mergeOf(channel), Date.now()];
    if (merge.isRunning || merge.due > performance.now()) return;
    [merge.isRunning, merge.due] = [true, performance.now() + ROUTINE];
    void this.orders
      .pull(this.peers, channel, this.closed)
      .then(() => {
        merge.hasWorked = true;
        this.#mergedWith.set(channel.peer, began);
        this.onMerged();
      })
      .catch((error: unknown) => this.onFailure(channel, error))
      .finally(() => (merge.isRunning = false));
  }
}

function countPeers(channels: readonly Channel[]): number {
  return new Set(channels.map(({ peer }) => peer)).size;
}

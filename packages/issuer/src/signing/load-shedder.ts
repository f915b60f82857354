// Which requests a node takes on.
//
// Signers decide alone, yet must work on the same requests. One that has no room withdraws at once,
// while at a loaded peer the request is still in the queue. So queues keep only what all admitted.

import { BusyError } from '../errors.js';
import type { Store } from '../store/store.js';
import { STEPS_PER_SESSION, type StepQueue } from '../threads/step-queue.js';

/** The longest queue that a new request joins, in milliseconds, however patient its wallet. */
const MAX_DELAY = 2_000;
/** The share of its time that a request may spend in a queue. The rest is for peers and networks. */
const QUEUE_SHARE = 1 / 2;
const [SHORTEST_WAIT, LONGEST_WAIT] = [250, 30_000];
/** A crowd has gone once nobody was refused for this long. An empty queue does not show that. */
const FORGET_AFTER = 5_000;

/** Admits a request only if the threads and the store can get to it in time. */
export class LoadShedder {
  /** When the wallet that was last turned away is to come back, by `performance.now()`. */
  #lastReturn = -Infinity;
  #lastRefusal = -Infinity;
  /** Made once, since a stack trace is much of what a refusal costs. */
  readonly #errors = new WeakMap<StepQueue, BusyError>();

  constructor(
    private readonly threads: number,
    private readonly store: Pick<Store, 'delay'>,
  ) {}

  /** Whether a session that needs `steps` more, within `timeLeft`, would get its next in time. */
  hasRoom(queue: StepQueue, timeLeft: number, steps = STEPS_PER_SESSION, isNew = true): boolean {
    const longest = isNew && steps === STEPS_PER_SESSION ? MAX_DELAY : Infinity;
    const allowed = Math.max(0, Math.min(timeLeft * QUEUE_SHARE, longest));
    return queue.delay(steps) + this.store.delay <= allowed;
  }

  busy(queue: StepQueue): BusyError {
    const known = this.#errors.get(queue);
    if (known) return known;
    const error = new BusyError('it has more work than it can finish in time.', () =>
      this.#reserveRetry(queue),
    );
    this.#errors.set(queue, error);
    return error;
  }

  /** Spaces the wallets' returns by the time of a session, so that a crowd waits longer than a few. */
  #reserveRetry(queue: StepQueue): number {
    const now = performance.now();
    if (now > this.#lastRefusal + FORGET_AFTER) this.#lastReturn = -Infinity;
    this.#lastRefusal = now;
    const spacing = (queue.meanStep * STEPS_PER_SESSION) / this.threads;
    const halfDrained = Math.min(queue.delay(STEPS_PER_SESSION), MAX_DELAY) / 2;
    const wait = Math.min(
      Math.max(this.#lastReturn - now + spacing, halfDrained, SHORTEST_WAIT),
      LONGEST_WAIT,
    );
    this.#lastReturn = now + wait;
    return wait;
  }
}

/** One session's steps on its thread. */
export class SessionSchedule {
  /** Whether the thread is all that the session waits for. */
  isWaiting = false;
  #left = STEPS_PER_SESSION;

  /**
   * Throws `busy`, before the policy has been troubled. `deadline` is by `performance.now()`. A
   * request is not new if it follows an offer, which was admitted for it.
   */
  constructor(
    private readonly shedder: LoadShedder,
    private readonly queue: StepQueue,
    private readonly deadline: number,
    private readonly isNew = true,
  ) {
    this.#expectRoom(this.#left);
  }

  /** Resolves when the session may call its thread. Until peers rely on it, it may throw `busy`. */
  async next(signal: AbortSignal): Promise<void> {
    const { shedder, queue, deadline } = this;
    const [steps, asked] = [this.#left--, performance.now()];
    signal.throwIfAborted();
    // These two follow calls of the policy, which may let many requests go at once.
    if (steps >= STEPS_PER_SESSION - 1) this.#expectRoom(steps);
    this.isWaiting = true;
    await queue.wait(steps, signal).finally(() => (this.isWaiting = false));
    const isLate = performance.now() - asked > (deadline - asked) * (1 - QUEUE_SHARE / 2);
    if (steps === STEPS_PER_SESSION && isLate) throw shedder.busy(queue);
  }

  #expectRoom(steps: number): void {
    const { shedder, queue, deadline, isNew } = this;
    if (!shedder.hasRoom(queue, deadline - performance.now(), steps, isNew))
      throw shedder.busy(queue);
  }
}

import { setImmediate as nextTick } from 'node:timers/promises';

import type { Thread } from './thread.js';

/** A session needs its thread this often: to check the request, and for three steps of signing. */
export const STEPS_PER_SESSION = 4;

/** One call runs and one waits, so that a worker does not idle while its result is handled. */
const DEPTH = 2;
/** In milliseconds: the guess before any step is timed, and the most that a stall can count for. */
const FIRST_GUESS = 2;
const LONGEST_STEP = 1_000;
/** The weight of the latest step in the mean. */
const SMOOTHING = 1 / 16;

interface Waiter {
  since: number;
  begin(): void;
}

/**
 * The sessions that wait for one thread. Those nearest their end go first, and one that has been
 * given up costs nothing more. A session that waits for its policy or a peer has no place here.
 */
export class StepQueue {
  /** How long a step keeps the next one waiting, in milliseconds, with all else that runs between. */
  meanStep = FIRST_GUESS;
  /** By the number of steps that they still need, less one, and oldest first. */
  readonly #waiting = Array.from({ length: STEPS_PER_SESSION }, () => new Set<Waiter>());
  #isRunning = false;

  constructor(private readonly thread: Pick<Thread, 'load' | 'nearlyIdle'>) {}

  get length(): number {
    return this.#waiting.reduce((sum, { size }) => sum + size, 0);
  }

  /** How many milliseconds a session that needs `steps` more would wait for its next. */
  delay(steps: number): number {
    const ahead = this.#waiting.slice(0, steps);
    const work = ahead.reduce((sum, { size }, k) => sum + size * (k + 1), 0);
    // The mean lags when requests grow heavier, and the age of the oldest does not.
    const [oldest] = ahead.at(-1) ?? [];
    return Math.max(work * this.meanStep, oldest ? performance.now() - oldest.since : 0);
  }

  /** Resolves when the caller may call the thread, which it must do at once. */
  wait(steps: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const equals = this.#waiting[steps - 1] as Set<Waiter>;
      const leave = (): void => {
        equals.delete(waiter);
        signal.removeEventListener('abort', leave);
        if (signal.aborted) reject(signal.reason as Error);
        else resolve();
      };
      const waiter = { since: performance.now(), begin: leave };
      equals.add(waiter);
      signal.addEventListener('abort', leave);
      if (!this.#isRunning) void this.#run();
    });
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    let began: number | undefined;
    for (;;) {
      // Sockets are read between steps, even if the thread is this one.
      await nextTick();
      const [next] = this.#waiting.find(({ size }) => size > 0) ?? [];
      if (!next) break;
      if (this.thread.load >= DEPTH) {
        await this.thread.nearlyIdle();
        continue;
      }
      const now = performance.now();
      if (began !== undefined)
        this.meanStep += (Math.min(now - began, LONGEST_STEP) - this.meanStep) * SMOOTHING;
      began = now;
      next.begin();
    }
    this.#isRunning = false;
  }
}

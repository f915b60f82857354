import type { Limits } from './limits.js';

const GROWTH = 1.5;

/** How often channels to one peer are tried and opened. */
export class Pacing {
  readonly #limits: Limits;
  #retry: number;
  /** When the peer's allowance of new channels will be whole again. */
  #restoredAt = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#retry = limits.firstRetry;
  }

  /** Counts a new channel, or returns false if the peer has had too many. */
  admit(): boolean {
    if (this.#untilAllowed() > 0) return false;
    this.#restoredAt = Math.max(this.#restoredAt, performance.now()) + this.#limits.channelInterval;
    this.#retry = this.#limits.firstRetry;
    return true;
  }

  /** The wait before the next dial. Jitter keeps nodes that failed together from staying in step. */
  nextDelay(): number {
    const backOff = (this.#retry * (1 + Math.random())) / 2;
    this.#retry = Math.min(this.#retry * GROWTH, this.#limits.longestRetry);
    return this.#untilAllowed() + backOff;
  }

  #untilAllowed(): number {
    const { channelBurst, channelInterval } = this.#limits;
    return Math.max(0, this.#restoredAt - performance.now() - (channelBurst - 1) * channelInterval);
  }
}

import { TokenBucket } from '@quorate/sdk/internal/node';

import type { MeshLimits } from './limits.js';

const GROWTH = 1.5;

/** How often channels to one peer are tried and opened. */
export class ReconnectLimiter {
  readonly #channels: TokenBucket;
  #retry: number;

  constructor(private readonly limits: MeshLimits) {
    this.#channels = new TokenBucket({
      rate: 1000 / limits.channelInterval,
      burst: limits.channelBurst,
    });
    this.#retry = limits.firstRetry;
  }

  /** Counts a new channel, or returns false if the peer has had too many. */
  admit(): boolean {
    if (!this.#channels.tryTake()) return false;
    this.#retry = this.limits.firstRetry;
    return true;
  }

  /** The wait before the next dial. Jitter keeps nodes that failed together from staying in step. */
  nextDelay(): number {
    const backOff = (this.#retry * (1 + Math.random())) / 2;
    this.#retry = Math.min(this.#retry * GROWTH, this.limits.longestRetry);
    return this.#channels.wait + backOff;
  }
}

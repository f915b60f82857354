export interface Rate {
  /** Tokens a second. */
  rate: number;
  /** Tokens in a full bucket. */
  burst: number;
}

/** A rate limit that gives the wait. Its caller refuses or delays. */
export class TokenBucket {
  #fullAt = 0;

  constructor(private readonly limit: Rate) {}

  get isFull(): boolean {
    return this.#fullAt <= performance.now();
  }

  /** Milliseconds until there is a token. */
  get wait(): number {
    const { rate, burst } = this.limit;
    if (rate === Infinity) return 0;
    return Math.max(0, this.#fullAt - performance.now() - ((burst - 1) * 1000) / rate);
  }

  /** Takes the next token, even one that is still to come, and gives the wait for it. */
  take(): number {
    const { wait } = this;
    this.#fullAt = Math.max(this.#fullAt, performance.now()) + 1000 / this.limit.rate;
    return wait;
  }

  /** Takes a token only if one is there. */
  tryTake(): boolean {
    return this.wait === 0 && this.take() === 0;
  }
}

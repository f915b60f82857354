import type { Limits } from './options.js';

const GENERATION = 2 ** 15;

interface Bucket {
  tokens: number;
  at: number;
}

/**
 * A token bucket for each recent key. One is forgotten, and so refilled, only after 32,768 other
 * keys have come since its last use. Whoever has that many addresses gains nothing by it.
 */
export class Buckets {
  #recent = new Map<string, Bucket>();
  #older = new Map<string, Bucket>();

  get size(): number {
    return this.#recent.size + this.#older.size;
  }

  /** Gives whether there was a token to take. */
  take(key: string, { rate, burst }: Pick<Limits, 'rate' | 'burst'>): boolean {
    if (rate === Infinity) return true;
    const now = performance.now();
    const bucket = this.#recent.get(key) ?? this.#older.get(key) ?? { tokens: burst, at: now };
    if (this.#recent.size >= GENERATION)
      [this.#older, this.#recent] = [this.#recent, new Map<string, Bucket>()];
    this.#recent.set(key, bucket);
    bucket.tokens = Math.min(burst, bucket.tokens + ((now - bucket.at) * rate) / 1000);
    bucket.at = now;
    if (bucket.tokens < 1) return false;
    bucket.tokens--;
    return true;
  }
}

import { TokenBucket, type Rate } from '@quorate/sdk/internal/node';
import { LRUCache } from 'lru-cache';

/**
 * A token bucket for each recent address. One is forgotten, and so refilled, only after this many
 * others have come since its last use. Whoever has that many addresses gains nothing by it.
 */
const MAX_ADDRESSES = 2 ** 15;

export class RateLimiter {
  // By size, since `max` would allocate all of the room at once.
  readonly buckets = new LRUCache<string, TokenBucket>({
    maxSize: MAX_ADDRESSES,
    sizeCalculation: () => 1,
  });

  /** Gives whether there was a token to take. */
  take(network: string, limit: Rate): boolean {
    if (limit.rate === Infinity) return true;
    const bucket = this.buckets.get(network) ?? new TokenBucket(limit);
    this.buckets.set(network, bucket);
    return bucket.tryTake();
  }
}

import { expectOptions } from '@quorate/sdk/internal/runtime';

import { invalid } from '../common/errors.js';

/** An address is one of IPv4, or a /64 of IPv6. */
export interface RelayLimits {
  /** Seconds for which a message is kept after it was last posted: 7 days. */
  age: number;
  /** Requests a second for one address: 200. More are answered late, and none is dropped. */
  rate: number;
  /** Requests that one address may make at once: 2,000. */
  burst: number;
  /** 262,144 in all. */
  boxes: number;
  /** 4,096. A batch of 100 posts to 400. */
  boxesPerAddress: number;
  /** Of messages: 256 MiB in all. */
  bytes: number;
  /** 8 MiB. */
  bytesPerAddress: number;
  /** 2,048 in all. Each running swap has one. */
  connections: number;
  /** 128. */
  connectionsPerAddress: number;
}

export const DEFAULT_LIMITS: RelayLimits = {
  age: 7 * 86_400,
  rate: 200,
  burst: 2000,
  boxes: 2 ** 18,
  boxesPerAddress: 4096,
  bytes: 256 * 2 ** 20,
  bytesPerAddress: 8 * 2 ** 20,
  connections: 2048,
  connectionsPerAddress: 128,
};

const MAX_LIMIT = 2 ** 32 - 1;

export function expectLimits(given: Partial<RelayLimits> = {}): RelayLimits {
  const names = Object.keys(DEFAULT_LIMITS) as (keyof RelayLimits)[];
  expectOptions(given, 'limits', names);
  const limits = { ...DEFAULT_LIMITS };
  for (const name of names) {
    const value = (limits[name] = given[name] ?? limits[name]);
    if (Number.isInteger(value) && value >= 1 && value <= MAX_LIMIT) continue;
    throw invalid(`limits.${name} must be a whole number from 1 to ${MAX_LIMIT}.`);
  }
  return limits;
}

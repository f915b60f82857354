// What each address uses of the relay.

import { networkOf, TokenBucket } from '@quorate/sdk/internal/node';

import type { RelayLimits } from './limits.js';

export class Usage {
  connections = 0;
  boxes = 0;
  bytes = 0;
  readonly requests: TokenBucket;

  constructor(limits: RelayLimits) {
    this.requests = new TokenBucket(limits);
  }

  get isIdle(): boolean {
    return this.connections === 0 && this.boxes === 0 && this.requests.isFull;
  }
}

export class UsageByAddress {
  readonly #byNetwork = new Map<string, Usage>();

  constructor(private readonly limits: RelayLimits) {}

  of(address: string): Usage {
    const network = networkOf(address);
    const usage = this.#byNetwork.get(network) ?? new Usage(this.limits);
    this.#byNetwork.set(network, usage);
    return usage;
  }

  sweep(): void {
    for (const [network, { isIdle }] of this.#byNetwork)
      if (isIdle) this.#byNetwork.delete(network);
  }
}

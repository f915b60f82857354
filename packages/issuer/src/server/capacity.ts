import type { Limits } from '../types/options.js';
import { RateLimiter } from './rate-limiter.js';

export interface Client {
  network: string;
  limits: Limits;
}

/** Why there is no room. */
export type LimitCause = 'connections' | 'rate' | 'in-flight' | 'closing';

interface Usage {
  connections: number;
  requests: number;
  bytes: number;
}

const NOTHING: Readonly<Usage> = { connections: 0, requests: 0, bytes: 0 };

/** Counts wallets' sockets and requests, in all and by address. Each `take` needs its `release`. */
export class Capacity {
  closing = false;
  readonly total: Usage = { ...NOTHING };
  readonly #byNetwork = new Map<string, Usage>();
  readonly #walletRates = new RateLimiter();
  /** Apart, so that wallets at a peer's address cannot use up its tokens. */
  readonly #peerRates = new RateLimiter();
  readonly #verifierRates = new RateLimiter();

  admitVerifier({ network, limits }: Client): LimitCause | undefined {
    return this.#verifierRates.take(network, limits) ? undefined : 'rate';
  }

  admitPeer({ network, limits }: Client): LimitCause | undefined {
    if (this.closing) return 'closing';
    return this.#peerRates.take(network, limits) ? undefined : 'rate';
  }

  takeConnection({ network, limits }: Client): LimitCause | undefined {
    if (this.closing) return 'closing';
    if (!this.#walletRates.take(network, limits)) return 'rate';
    const own = this.#byNetwork.get(network) ?? NOTHING;
    if (
      this.total.connections >= limits.connections ||
      own.connections >= limits.connectionsPerAddress
    ) {
      return 'connections';
    }
    this.#add(network, { ...NOTHING, connections: 1 });
    return undefined;
  }

  releaseConnection({ network }: Client): void {
    this.#add(network, { ...NOTHING, connections: -1 });
  }

  /** `running` counts the requests in flight on the same socket. */
  takeRequest({ network, limits }: Client, bytes: number, running: number): LimitCause | undefined {
    if (this.closing) return 'closing';
    if (!this.#walletRates.take(network, limits)) return 'rate';
    const own = this.#byNetwork.get(network) ?? NOTHING;
    if (
      running >= limits.requestsPerSocket ||
      own.requests >= limits.requestsPerAddress ||
      own.bytes + bytes > limits.requestBytesPerAddress ||
      this.total.requests >= limits.requests ||
      this.total.bytes + bytes > limits.requestBytes
    ) {
      return 'in-flight';
    }
    this.#add(network, { connections: 0, requests: 1, bytes });
    return undefined;
  }

  releaseRequest({ network }: Client, bytes: number): void {
    this.#add(network, { connections: 0, requests: -1, bytes: -bytes });
  }

  #add(network: string, change: Usage): void {
    const own = this.#byNetwork.get(network) ?? { ...NOTHING };
    for (const usage of [own, this.total]) {
      usage.connections += change.connections;
      usage.requests += change.requests;
      usage.bytes += change.bytes;
    }
    if (own.connections + own.requests > 0) this.#byNetwork.set(network, own);
    else this.#byNetwork.delete(network);
  }
}

import type { QuorateError } from '@quorate/sdk';

import type { IssuerEvent } from './events.js';
import type { Policy } from './policy.js';

/** Where a node keeps its identity, shares and records. */
export interface StorageOptions {
  /** The path of a SQLite file, or a `postgres://` connection string. */
  database: string;
  /** Encrypts the identity and the shares. At least 16 characters. */
  secret: string;
  /**
   * A file on another disk, to which each new share is backed up before the node acknowledges it.
   * Without one, the node declines refreshes that peers or timers start. `false` joins them anyway.
   */
  backup?: string | false | undefined;
}

/** A limit for each account. */
export interface Quota {
  /** How many one account gets from the committee. */
  limit: number;
  /** In any span of this many seconds. Without it, the limit is for all time. */
  period?: number | undefined;
}

/** They count per account, so they need a policy with `signIn`. */
export interface Quotas {
  /** For each type of credential that `types` does not name. */
  credentials?: Quota | undefined;
  types?: Readonly<Record<string, Quota>> | undefined;
  messages?: Quota | undefined;
  evaluations?: Quota | undefined;
}

/** What an issuer signs, and for whom. */
export interface Rules {
  /** Decides on each request. */
  policy: Policy;
  /**
   * Whether `committee.sign` may have raw messages signed. Off by default. `hidden` has the positions
   * that a wallet may hide from the policy, and so fill as it likes. With `true` there are none.
   */
  rawSigning?: boolean | { hidden: readonly number[] } | undefined;
  /** Whether `committee.evaluate` is served. Off by default: unmetered, it undoes private tags. */
  evaluation?: boolean | undefined;
  quotas?: Quotas | undefined;
}

/** When a node's shares are replaced. */
export interface RefreshOptions {
  /** Start a refresh when the shares are this many seconds old. Never, unless given. */
  every?: number | undefined;
  /** Whether to join a refresh that another member starts. On by default. */
  join?: boolean | undefined;
}

/**
 * What wallets may take of one process. An address is an IPv4 address or an IPv6 /64. Without
 * `trustProxy`, clients on loopback are held to a limit per address only if it is given.
 */
export interface Limits {
  /** The longest frame that a wallet may send: 1,048,640 unless given, and never more. */
  frameBytes: number;
  /** Wallets' open sockets: 4,096. Peers do not count. */
  connections: number;
  /** 256. */
  connectionsPerAddress: number;
  /** Sockets that have not finished their TLS handshake or HTTP request: 1,024. */
  handshakes: number;
  /** Requests in flight: 1,024. */
  requests: number;
  /** 128. */
  requestsPerSocket: number;
  /** 256. */
  requestsPerAddress: number;
  /** The bytes of all requests in flight: 64 MiB. */
  requestBytes: number;
  /** 16 MiB. */
  requestBytesPerAddress: number;
  /** Half-received frames and unsent answers: 64 MiB. Above it, the socket with most is cut off. */
  bufferedBytes: number;
  /** New sockets and requests per second from one address: 100. */
  rate: number;
  /** How many of those may come at once: 1,000. */
  burst: number;
  /** Milliseconds for the TLS handshake and the HTTP request together: 10,000. */
  handshakeTimeout: number;
  /** Milliseconds from the first byte of a frame to its last: 30,000. */
  frameTimeout: number;
  /** Milliseconds between pings: 20,000. A socket that is silent until the next is cut off. */
  heartbeatInterval: number;
}

/** Where an issuer listens, and whom it lets in. */
export interface ServerOptions {
  /** `127.0.0.1` unless given. */
  host?: string | undefined;
  /** Any free one unless given. */
  port?: number | undefined;
  /** The certificate chain and its key, as PEM, to serve wss without a proxy. */
  tls?: { cert: string | Buffer; key: string | Buffer } | undefined;
  /** Allows ws without TLS off loopback, as on a private network behind a TLS proxy. */
  allowPlainWs?: boolean | undefined;
  /** The sites whose pages may connect: any, unless given. It binds browsers only. */
  origins?: readonly string[] | undefined;
  /** Takes a client's address from the last entry of X-Forwarded-For, which the proxy must set. */
  trustProxy?: boolean | undefined;
  limits?: { [Name in keyof Limits]?: Limits[Name] | undefined } | undefined;
}

/** The options of `Issuer.listen`. */
export interface IssuerOptions extends Rules, ServerOptions {
  /** The address by which others reach the issuer, if not `ws://host:port`: a TLS proxy's, say. */
  url?: string | undefined;
  /** The addresses of its further replicas, at most 7. They share one PostgreSQL. */
  replicas?: readonly string[] | undefined;
  /** Which one this process is: 1, the default, serves `url`, and 2 the first of `replicas`. */
  replica?: number | undefined;
  /** With `'memory'`, the identity and the shares end with the node. */
  storage: StorageOptions | 'memory';
  refresh?: RefreshOptions | undefined;
  /** Seconds for which the audit log keeps an `issued` entry: 400 days unless given. */
  auditRetention?: number | 'forever' | undefined;
  /** Worker threads for cryptography: one per core, up to 8, unless given. With 0, it runs inline. */
  threads?: number | undefined;
  /** Hears of each ban, and of each fault of this node or its policy. `console.error` unless given. */
  onError?: ((error: QuorateError) => void) | undefined;
  /** Hears what an operator would log or count. */
  onEvent?: ((event: IssuerEvent) => void) | undefined;
  /** Gives up starting. It does not close a node that has started. */
  signal?: AbortSignal | undefined;
}

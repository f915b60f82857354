import type { Backend } from '@quorate/sdk/node';

/** How a node's own backups stand. With `unset` or `failing`, it declines refreshes that it did not order. */
export interface BackupStatus {
  /** `off` for a node in memory, and with `storage.backup: false`. */
  state: 'ok' | 'failing' | 'unset' | 'off';
  reason?: string;
}

/** How the list of revoked cards stands at a node. */
export interface RevocationStatus {
  /** How many handles it holds, once the node has linked to enough issuers to tell. */
  listed: number | undefined;
  /** The time of the head that the node serves, in Unix milliseconds. Verifiers stop when all are a day old. */
  head: number | undefined;
}

/** What `issuer.status` gives. */
export interface IssuerStatus {
  /**
   * `new` before key generation, `lost-share` for a member without its share of the current epoch,
   * and `retired` for a node that is a member no longer. The last two still hand out certificates.
   */
  state: 'new' | 'serving' | 'lost-share' | 'retired' | 'closing';
  /** Whether it can issue now: its store answers, its clock is right, and enough issuers are linked. */
  ready: boolean;
  /**
   * If the policy knows accounts: how many issuers it takes to enrol one, which is often more than to
   * sign, and how many are there, this one included.
   */
  enrolment: { needed: number; available: number } | undefined;
  /** What it refuses whoever asks, because of how it is set up. Each names the step to take. */
  refusals: string[];
  /** If any type is revocable. */
  revocation?: RevocationStatus | undefined;
  storage: 'ok' | 'failing';
  /** Only the first replica writes backups. */
  backup: BackupStatus | undefined;
  /** By how many seconds its clock is ahead of the other issuers', if that is over a minute. */
  clockOffset?: number | undefined;
  /** Which of its issuer's addresses this process serves, counted from 1. */
  replica: number;
  issuer: number | undefined;
  epoch: number | undefined;
  /** One for each replica of each other issuer. */
  links: {
    issuer: number;
    replica: number;
    /** `unsupported-version` is down because that process runs a newer release. */
    state: 'up' | 'down' | 'banned' | 'unsupported-version';
    /** The version of its package, as it last said, or `unknown`. */
    release: string;
    /** By how many seconds that process's clock is ahead of ours, if they are minutes apart. */
    clockOffset?: number;
  }[];
  /** Requests in progress. */
  sessions: number;
  /** Wallets' open sockets. */
  connections: number;
  threads: number;
  backend: Backend;
  /** The version of this package. */
  release: string;
}

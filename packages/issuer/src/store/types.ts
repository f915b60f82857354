// All that a node must not forget. Times are in Unix milliseconds, and digests in hex.
//
// A write is durable when its promise resolves. Any fault of the database is `storage-failed`, and
// a later call tries again. Several processes may use one store at once.

import type { Epoch } from '@quorate/sdk/internal/protocol';

import type { Quota } from '../options.js';
import type { Order } from '../ceremony/order.js';
import type { PolicyRequest } from '../policy.js';
import type { IssuerStatus } from '../status.js';
import type { PruningStep } from './retention.js';
import type { Work } from './driver.js';

/** A node's shares of one epoch's keys and its link key, as Rust encodes them. */
export interface Share {
  epoch: number;
  /** Of the certificate that the share belongs to. */
  digest: string;
  secret: Uint8Array;
}

export interface Ban {
  /** The peer's signing key, in hex, which outlasts its number. */
  peer: string;
  reason: string;
  time: number;
}

/** What a running node reads again and again, to learn what other processes have done. */
export interface Summary {
  /** The newest certificate, and when it was stored. */
  head: { epoch: number; digest: string; since: number } | undefined;
  /** The shares that are kept, by epoch. */
  shares: Omit<Share, 'secret'>[];
  bans: Ban[];
  order: Order | undefined;
}

/** One reply that is about to leave. */
export interface Charge {
  /** The request's digest, which is refused again until `expires`. */
  nonce: string;
  expires: number;
  /** The digest of the certificate that it was made under. */
  committee: string;
  kind: PolicyRequest['kind'];
  /** A credential's type. */
  type: string | undefined;
  key: 'bbs' | 'bbs-plus' | 'vrf';
  signers: readonly number[];
  /** The signing keys of the other signers. */
  peers: readonly string[];
  account: string | undefined;
  /** Counted per account, kind and type. */
  quota: Quota | undefined;
  /** Names what is signed. While a charge with this ticket counts, 64 more cost no quota. */
  ticket: string;
}

export type Obstacle =
  | { cause: 'replayed' | 'old-epoch' | 'paused' }
  | { cause: 'banned'; peer: string }
  /** `until` is when a charge stops counting, if the quota has a period. */
  | { cause: 'quota'; until: number | undefined };

/** A charge as it stands in a meter. */
export interface Debit {
  meter: string;
  ticket: string;
  time: number;
  expires: number;
}

/** What a wallet asks for an account. */
export interface Claim {
  account: string;
  commitment: string;
  until: number;
  now: number;
}

/** Another commitment has the account, by a binding or else by a reservation. */
export interface Conflict {
  until: number;
  bound: boolean;
}

export interface Binding {
  /** Its row key. */
  account: string;
  commitment: string;
  expires: number;
  /** By the operator. It then binds nothing, and its certificate no longer serves. */
  ended: boolean;
}

export interface AuditEntry {
  id: number;
  time: number;
  event:
    | 'issued'
    | 'enrolled'
    | 'unenrolled'
    | 'disputed'
    | 'epoch'
    | 'ceremony'
    | 'banned'
    | 'lifted'
    | 'restored';
  /** Never an attribute, a message or a token. */
  details: Record<string, unknown>;
}

export interface Store {
  /** For how many milliseconds the oldest unfinished call has been waiting. */
  readonly delay: number;

  /** The seed of the node's identity, drawn when the store was made. */
  identitySeed(): Promise<Uint8Array>;
  summary(): Promise<Summary>;

  /** Keeps a share until a later epoch is adopted. */
  addShare(share: Share): Promise<void>;
  share(digest: string): Promise<Uint8Array | undefined>;
  /** The chain's certificates of epochs above `after`, oldest first. */
  chain(after: number, limit: number): Promise<Epoch[]>;
  /** The newest certificate's parent, if it is stored, and then the newest. */
  tip(): Promise<Epoch[]>;
  /**
   * Makes `epochs`, each the child of the one before, the end of the chain, unless the head is as
   * high already. In the same transaction it drops the certificates that they displace (all above
   * the first one's parent), and every share of the last epoch or below but that of the last digest.
   */
  adopt(epochs: readonly Epoch[]): Promise<boolean>;
  /** Adds ancestors of the oldest certificate. */
  addHistory(epochs: readonly Epoch[]): Promise<void>;

  /** Replaces the order with what `change` gives, atomically. A change of state is audited. */
  updateOrder(change: (order: Order | undefined) => Order | undefined): Promise<Order | undefined>;

  /** What `charge` would say now. It writes nothing. */
  obstacle(charge: Charge): Promise<Obstacle | undefined>;
  /** Records the nonce, the quota, the key's count and the audit entry, or none of them. */
  charge(charge: Charge): Promise<Obstacle | undefined>;
  counts(): Promise<Record<Charge['key'], number>>;

  /**
   * Binds an account to a commitment until at least `until`. If another commitment binds it past
   * `now`, nothing changes and that binding's end is returned. `committee` is the epoch's digest.
   */
  enrol(claim: Claim, committee: string | undefined): Promise<number | Obstacle | undefined>;
  /** Holds an account for a commitment until `until`, against other reservations alone. */
  reserve(claim: Claim): Promise<Conflict | undefined>;
  release(account: string, commitment: string): Promise<void>;
  /** Frees an account on its operator's word. Gives whether it was bound. */
  unenrol(account: string): Promise<boolean>;

  /** Runs the queries of enrolments.ts and meters.ts, by which members share their records. */
  read<T>(work: Work<T>): Promise<T>;
  write<T>(work: Work<T>): Promise<T>;

  ban(peer: string, reason: string): Promise<void>;
  /** Gives whether the peer was banned. */
  liftBan(peer: string): Promise<boolean>;

  audit(after: number, limit: number): Promise<AuditEntry[]>;
  /** The id of the newest audit entry at the time when this was first called on the store. */
  lastUnprunedEntry(): Promise<number>;
  /** Deletes some `issued` entries that follow the id `after`, and are older than `before`. */
  pruneAudit(after: number, before: number): Promise<PruningStep>;

  /** Each replica's latest word on itself, for `quorate status`. `undefined` withdraws it. */
  report(replica: number, status: IssuerStatus | undefined): Promise<void>;
  reports(): Promise<{ time: number; status: IssuerStatus }[]>;

  close(): Promise<void>;
}

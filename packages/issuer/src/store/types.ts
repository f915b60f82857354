// What the store takes and gives. Times are in Unix milliseconds, and digests in hex.

import type { Purpose, RequestKind } from '@quorate/sdk/internal/boundary';

import type { Quota } from '../types/options.js';
import type { Order } from '../types/order.js';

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
  kind: RequestKind;
  /** For a credential's W3C copy. */
  w3c?: true;
  /** A credential's type. */
  type: string | undefined;
  key: Purpose;
  signers: readonly number[];
  /** The signing keys of the other signers. */
  peers: readonly string[];
  account: string | undefined;
  /** The account's, for a revocable type. */
  generation?: number | undefined;
  /** Counted per account, generation, kind and type. */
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
  /** That the issuer took the account to be in: 0 unless given. */
  generation?: number | undefined;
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

/** What the committee's orders make of an account. */
export interface Standing {
  generation: number;
  isBarred: boolean;
}

/** An operator's consent to end one generation of an account, by a bar or else by a reset. */
export interface Approval {
  account: string;
  generation: number;
  bar: boolean;
}

export interface StoredApproval extends Approval {
  time: number;
  /** Another order has ended that generation: one of the other kind, or an old one that was held back. */
  hasLapsed: boolean;
}

export interface PeerApproval extends Approval {
  issuers: number[];
}

export interface StoredOrder extends Approval {
  /** Rises in the order in which this node stored them. */
  id: number;
  name: string;
  /** When its handles leave the list, in Unix seconds. */
  end: number;
  /** When this node stored it. */
  time: number;
  signed: Uint8Array;
}

export interface AuditEntry {
  id: number;
  time: number;
  event:
    | 'issued'
    | 'enrolled'
    | 'unenrolled'
    | 'disputed'
    | 'revoke-approved'
    | 'reset-approved'
    | 'approval-withdrawn'
    | 'order-signed'
    | 'revoked'
    | 'reset'
    | 'merge-waived'
    | 'epoch'
    | 'ceremony'
    | 'banned'
    | 'lifted'
    | 'restored';
  /** Never an attribute, a message or a token. */
  details: Record<string, unknown>;
}

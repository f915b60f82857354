import type { ErrorCode } from '@quorate/sdk';

import type { CeremonyProgress } from './ceremony.js';
import type { CeremonyKind, OrderState } from './order.js';
import type { PolicyRequest } from './policy.js';
import type { IssuerStatus } from './status.js';

/** What a node tells its log and metrics. No event holds an attribute, a message or a token. */
export type IssuerEvent =
  | {
      type: 'request';
      kind: PolicyRequest['kind'] | 'unknown';
      outcome: 'issued' | ErrorCode;
      milliseconds: number;
    }
  /** A socket or request that a limit kept out before any work was done. */
  | {
      type: 'turned-away';
      cause: 'origin' | 'connections' | 'rate' | 'in-flight' | 'bad-frame' | 'slow' | 'closing';
    }
  | { type: 'link'; issuer: number; replica: number; up: boolean; reason?: string }
  | { type: 'ban'; issuer: number; lifted: boolean }
  | { type: 'epoch'; epoch: number; state: IssuerStatus['state'] }
  | {
      type: 'ceremony';
      kind: CeremonyKind;
      state: OrderState;
      progress?: CeremonyProgress;
      reason?: string;
    }
  /** The issuer at `url` offered a certificate that does not follow from ours. */
  | { type: 'false-certificate'; url: string; reason: string }
  /**
   * A peer runs a newer release, and has sent what this one cannot read. Without `issuer` or `url`
   * it is a caller that could not be authenticated, and so may be anybody.
   */
  | { type: 'unsupported-version'; issuer?: number; replica?: number; url?: string; reason: string }
  | { type: 'storage'; ok: boolean }
  /** A clock is `offset` seconds ahead, or right again: a peer's, or without `issuer` this node's. */
  | { type: 'clock'; issuer?: number; replica?: number; ok: boolean; offset?: number }
  /** Several tries to have an order or a head signed have failed. More follow. */
  | { type: 'revocation-failed'; subject: 'order' | 'head'; reason: string }
  /** The list of revoked cards has changed, and is so long that it slows every presentation. */
  | { type: 'long-list'; listed: number }
  | { type: 'audit-pruned'; entries: number };

import type { ErrorCode } from '@quorate/sdk';

import type { CeremonyProgress, Proposal } from './ceremony.js';

/** What a ceremony does. */
export type CeremonyKind = 'keygen' | 'refresh' | 'reshare';
/** How far an approved ceremony has come. */
export type OrderState = 'approved' | 'ordered' | 'running' | 'done' | 'failed';

/**
 * The latest ceremony that this node was told to take part in. Commands write it to the store, and
 * the first replica carries it out, so interrupting a command leaves nothing half done.
 *
 *     approved → ordered → running → done
 *                   ↑         ↓
 *                   └────── failed
 */
export interface Order {
  /** Differs for each run. */
  id: string;
  kind: CeremonyKind;
  /** A refresh has none: it keeps the committee as it is. */
  proposal?: Proposal | undefined;
  fingerprint?: string | undefined;
  /** Whether a schedule or another member started it. */
  automatic?: boolean | undefined;
  state: OrderState;
  /** When a run gives up, in Unix milliseconds. */
  deadline?: number | undefined;
  /** The epoch that the node was in when the run began. */
  parentEpoch?: number | undefined;
  progress?: CeremonyProgress | undefined;
  failure?:
    | {
        code: ErrorCode;
        message: string;
        issuer?: number | undefined;
        issuers?: readonly number[] | undefined;
      }
    | undefined;
}

export function isUnderWay(order: Pick<Order, 'state'> | undefined): boolean {
  return order?.state === 'ordered' || order?.state === 'running';
}

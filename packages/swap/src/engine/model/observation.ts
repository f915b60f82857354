import type { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Deposits, Tip } from '../../chains/driver.js';
import type { Leg, Revealed, Side } from '../../protocol/state.js';

/** What the relay and the chains show of one leg. */
export interface LegObservation {
  /** The fields of the leg for which the relay has newer values. */
  received: Partial<Leg>;
  /** Whether the relay has yet to say what the peer last wrote. */
  isUnheard?: boolean;
  /** The `backupName` of what the relay holds for our recovery file. */
  backedUp?: string | undefined;
  /** The chooser's signed word that the offer is not ours to take. */
  gone?: 'taken' | 'withdrawn' | undefined;
  /** The chooser's word that other legs hold this one up. It is only shown. */
  waitsForOthers?: boolean;
  tips: Partial<Record<Side, Tip>>;
  /** Missing for a chain that did not answer, which is not the same as empty. */
  deposits: Partial<Record<Side, Deposits>>;
  problems: QuorateError[];
}

/** All that a pass knows beyond the stored state. */
export interface Observation {
  /** When the chains had been read, in Unix milliseconds. Preparing may take long after that. */
  time: number;
  legs: readonly LegObservation[];
  /** The open legs, in the order in which they are served. */
  order: readonly number[];
  /** The y that a chain shows, or has shown. */
  shown: Revealed | undefined;
  /** Whether a back end has taken a claim of ours. */
  hasSentClaim: boolean;
  /** The transactions that a back end has taken from this process, and those of this very pass. */
  accepted: ReadonlySet<string>;
  resent: ReadonlySet<string>;
  /** A y that was stored unsigned. If the store was rolled back, a peer may hold a pre-signature under it. */
  inheritedWitness: string | undefined;
  /** Whether the last recovery file opens only with a passphrase that the wallet no longer has. */
  isFileOutdated: boolean;
}

export function unobserved(): LegObservation {
  return { received: {}, tips: {}, deposits: {}, problems: [] };
}

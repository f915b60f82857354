import type { Roster } from '../types/ceremony.js';
import { issuerModule } from '../wasm.js';

export interface Quorums {
  /** How many issuers an enrolment takes. */
  quorum: number;
  /** The fewest honest ones, among the dealers, that have acknowledged any given enrolment. */
  holders: number;
  /** With fewer, an enrolment could go unreported, or those who do not deal could sign meanwhile. */
  safeDealers: number;
}

/** What a roster's enrolments rest on, if so many of its members deal in a resharing. */
export async function quorumsOf({ threshold, issuers }: Roster, dealers = 0): Promise<Quorums> {
  const quorum = await issuerModule.call('enrolmentQuorum', threshold, issuers.length);
  const honest = quorum - (threshold - 1);
  const safeDealers = issuers.length + 1 - Math.min(honest, threshold);
  return { quorum, holders: honest - (issuers.length - dealers), safeDealers };
}

import { hasSigned, isPublished, type Outcome, type SwapState } from '../../protocol/state.js';
import type { LegView } from './leg-view.js';

/** Where a leg stands. It is derived anew from the state and the chains, and never stored. */
export type Phase =
  | 'offered'
  | 'agreeing'
  | 'funding'
  | 'signing'
  | 'claiming'
  /** It is too late for claims that may never have left. */
  | 'claim-held'
  /** Their refund has come before our claim. */
  | 'peer-refunded'
  | 'given-up'
  /** We are paid, and another payment into our escrow waits for its refund. */
  | 'stray-payment'
  /** Coins have come since the outcome. */
  | 'late-payment'
  | Outcome;

export function phaseOf(swap: SwapState, view: LegView): Phase {
  const { leg } = view;
  if (leg.outcome) return leg.reopened ? 'late-payment' : leg.outcome;
  const hasStray = view.deposits('own')?.some(({ id, spend }) => id !== leg.deposits.own && !spend);
  if (view.hasReceived && hasStray) return 'stray-payment';
  if (leg.revealed) {
    if (leg.dropped !== undefined && !isPublished(swap)) return 'claim-held';
    return view.pinned('theirs')?.spend?.kind === 'refund' ? 'peer-refunded' : 'claiming';
  }
  if (leg.dropped !== undefined || (swap.restored && !hasSigned(leg))) return 'given-up';
  if (!leg.locks) return swap.role === 'chooser' && !leg.peerKeys ? 'offered' : 'agreeing';
  return hasSigned(leg) || (view.secured('own') && view.secured('theirs')) ? 'signing' : 'funding';
}

const REFUNDING = [
  'claim-held',
  'peer-refunded',
  'given-up',
  'stray-payment',
  'late-payment',
] as const;

export const isRefunding = (phase: Phase): phase is (typeof REFUNDING)[number] =>
  REFUNDING.some((each) => each === phase);

// The chooser's first claim, which gives y away.
//
// Claims are stored before they are sent, so a stored claim may or may not have left. Until a chain
// shows y, each send may be the one that reveals it, and must pass the same checks as the first.

import type { Deposit, Transaction } from '../../chains/driver.js';
import { isPublished, type Revealed, type SwapState } from '../../protocol/state.js';
import type { FirstClaim } from '../model/decision.js';
import { LegView } from '../model/leg-view.js';
import type { LegDraft, SwapDraft } from './draft.js';
import { isFunded, provideForClaim } from './funding.js';

export const TOO_LATE = 'Too little time was left to claim safely.';

/**
 * Whether claims go out with no further check. Some back ends show no pending transactions, so a
 * claim that one has taken counts too, until a counterparty can refund.
 */
export function isSecretOut(swap: SwapState, legs: readonly LegView[], wasSent: boolean): boolean {
  return isPublished(swap) || (wasSent && claiming(legs).every((each) => each.left('theirs') > 0));
}

/** It goes by the clock too, so it also stops a process that has slept since it read the chains. */
export function isInTime(legs: readonly LegView[]): boolean {
  return claiming(legs).every((each) => each.until('reveal') > 0);
}

/** Sends stored claims that no chain shows if that is still safe, and otherwise holds them. */
export function resumeClaims(swap: SwapDraft): void {
  const legs = claiming(swap.legs);
  const revealed = legs[0]?.leg.revealed;
  if (!isInTime(legs)) for (const each of legs) each.drop(TOO_LATE);
  if (!revealed || legs.some(({ leg }) => leg.dropped !== undefined)) return;
  for (const each of legs) each.attempt(() => provideForClaim(each));
  if (legs.every(isFunded)) reveal(swap, legs, revealed);
}

/**
 * The one step that reveals y, for legs that are funded. Nothing undoes it. One claim lets every
 * counterparty take our coins, so nothing changes unless each leg has one.
 */
export function reveal(swap: SwapDraft, legs: readonly LegDraft[], revealed: Revealed): void {
  const claims = legs.map((each) => ({
    leg: each.index,
    deposit: each.secured('theirs') as Deposit,
    secondsLeft: each.left('theirs'),
  }));
  const transactions = swap.need({ kind: 'first-claims', revealed, claims });
  for (const [k, each] of legs.entries()) {
    each.leg.revealed = revealed;
    const { deposit } = claims[k] as FirstClaim;
    const purpose = { kind: 'claim', deposit, revealed } as const;
    each.keepPending('theirs', purpose, transactions[k] as Transaction);
  }
  swap.state.witness = undefined;
}

function claiming<View extends LegView>(legs: readonly View[]): View[] {
  return legs.filter(({ leg }) => leg.revealed);
}

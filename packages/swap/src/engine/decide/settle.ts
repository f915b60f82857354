// Claims and refunds. They are the same for both roles and for a restored copy, need no peer, and
// follow from the chains alone.

import type { Deposit } from '../../chains/driver.js';
import { hasSigned, roundOf, SIDES } from '../../protocol/state.js';
import type { Outcome, Round, Side, SwapState } from '../../protocol/state.js';
import type { Purpose } from '../model/decision.js';
import type { LegDraft } from './draft.js';

type Payout = Extract<Purpose, { kind: 'claim' | 'refund' }>;

export function settle(swap: SwapState, draft: LegDraft, isSecretOut: boolean): void {
  const { leg } = draft;
  if (leg.reopened) return returnLatePayments(swap, draft);
  if (!leg.locks) {
    if (swap.restored) draft.drop('This copy was made before the terms were fixed.');
    if (leg.dropped !== undefined) leg.outcome = 'cancelled';
    return;
  }
  noteFunding(draft);
  if (draft.isLockOpen && !leg.revealed) draft.drop('The time ran out.');
  if (isSecretOut) draft.attempt(() => claim(draft));
  for (const deposit of draft.deposits('own') ?? []) refund(swap, draft, deposit);

  const outcome = outcomeOf(swap, draft);
  const isOver = outcome !== undefined || isAbandoned(draft);
  // What we have claimed does not wait for the refund of a stray payment.
  const sides = SIDES.filter((each) => isOver || (each === 'theirs' && draft.hasReceived));
  const isSwept = sweepAll(draft, sides) === SIDES.length;
  if (isSwept) leg.outcome = outcome;
  noteIdleness(draft, isSwept);
}

/** The status names these transactions even after the chains are no longer read. */
function noteFunding(draft: LegDraft): void {
  for (const side of SIDES) {
    const deposit = draft.pinned(side);
    if (deposit?.transaction && draft.isFinal(side, deposit))
      draft.leg.fundedBy = { ...draft.leg.fundedBy, [side]: deposit.transaction };
  }
}

/** It changes only what the user is told. A chain that cannot be read leaves it as it was. */
function noteIdleness(draft: LegDraft, isSwept: boolean): void {
  const { leg, actions } = draft;
  const hasCoins = (draft.deposits('own')?.length ?? 0) > 0 || actions.broadcasts.length > 0;
  // A payment may have landed in the account, and its way back be blocked.
  const mayBeStuck = isAbandoned(draft) && !isSwept;
  if (hasCoins || mayBeStuck || leg.outcome) leg.idle = undefined;
  else if (isSwept && leg.deposits.own === undefined && !hasSigned(leg)) leg.idle = true;
}

/** The outcome stands, since a back end may no longer show how an old swap went. */
function returnLatePayments(swap: SwapState, draft: LegDraft): void {
  const { leg } = draft;
  const isTheirs = ({ id }: Deposit): boolean =>
    leg.outcome === 'swapped' && id === leg.deposits.own;
  const late = draft.deposits('own')?.filter((deposit) => !isTheirs(deposit));
  for (const deposit of late ?? []) refund(swap, draft, deposit);
  const isBack = late?.every((deposit) => isSpent(draft, 'own', deposit)) === true;
  // Until then a refund needs what our account holds for fees.
  const swept = sweepAll(draft, isBack ? SIDES : ['theirs']);
  if (swept < SIDES.length || !draft.isFresh) return;
  leg.reopened = undefined;
  if (leg.outcome === 'cancelled' && late?.length) leg.outcome = 'refunded';
}

function claim(draft: LegDraft): void {
  const { revealed } = draft.leg;
  const round = revealed && roundOf(draft.leg, revealed);
  if (!revealed || !round?.preSignatures.theirs) return;
  const isUnread = draft.deposits('theirs') === undefined;
  const deposit = isUnread ? rememberedDeposit(draft, round) : draft.pinned('theirs');
  if (!deposit || isConfirmed(deposit)) return;
  // With our own coins back for good, theirs are not ours to take.
  if (isSpent(draft, 'own', draft.pinned('own'), 'refund')) return;
  const transaction = draft.storedClaim;
  if (isUnread && transaction) draft.queueBroadcast({ side: 'theirs', kind: 'claim', transaction });
  else payOut(draft, 'theirs', { kind: 'claim', deposit, revealed }, draft.left('theirs'));
}

/** It is sent even while the fee that it needs is being asked for. */
function payOut(draft: LegDraft, side: Side, purpose: Payout, seconds: number): void {
  draft.attempt(() => draft.askToPay(side, purpose.kind, seconds));
  draft.attempt(() => draft.planTransaction(side, purpose, seconds));
}

/** Their deposit as it was when we took their pre-signature. */
function rememberedDeposit({ leg, terms }: LegDraft, round: Round): Deposit | undefined {
  const id = leg.deposits.theirs;
  if (id === undefined) return undefined;
  const amount = BigInt(round.amount ?? terms.coins.theirs.amount);
  return { id, amount, depth: terms.chains.theirs.confirmations, spend: undefined };
}

function refund(swap: SwapState, draft: LegDraft, deposit: Deposit): void {
  const { leg, terms } = draft;
  if (!draft.isLockOpen || isConfirmed(deposit) || isOwed(draft, deposit)) return;
  // Until the refund is final a pre-signature of ours can be used, and then we need time to claim.
  const mayBeReleased = swap.restored === true || leg.rounds.some(({ released }) => released);
  const isContested =
    !leg.reopened &&
    ((terms.role === 'counterparty' && mayBeReleased) || leg.revealed !== undefined);
  const seconds = isContested ? draft.left('theirs') - terms.offer.timing.margin : Infinity;
  payOut(draft, 'own', { kind: 'refund', deposit }, seconds);
}

/** Whether this deposit is the peer's by now, because we have their coins or are sure to get them. */
function isOwed(draft: LegDraft, deposit: Deposit): boolean {
  const theirs = draft.pinned('theirs');
  if (deposit.id !== draft.leg.deposits.own || !draft.leg.revealed || !theirs) return false;
  return isConfirmed(theirs)
    ? theirs.spend?.kind === 'claim'
    : draft.left('theirs') > draft.terms.offer.timing.margin;
}

function outcomeOf(swap: SwapState, draft: LegDraft): Outcome | undefined {
  const { leg, hasReceived } = draft;
  const [own, theirs] = [draft.deposits('own'), draft.deposits('theirs')];
  if (!own || !theirs || !draft.isFresh) return undefined;
  const isSettled = (deposit: Deposit): boolean =>
    isSpent(draft, 'own', deposit) || (hasReceived && deposit.id === leg.deposits.own);
  if (!own.every(isSettled)) return undefined;
  if (hasReceived) return 'swapped';
  if (theirs.some(({ spend }) => spend?.kind === 'claim' && !draft.isFinal('theirs', spend)))
    return undefined;
  if (own.some(({ spend }) => spend?.kind === 'claim')) {
    const ours = theirs.filter(({ id }) => id === (leg.deposits.theirs ?? id));
    const isGone = ours.length > 0 && ours.every((each) => isSpent(draft, 'theirs', each));
    return isGone ? 'lost' : undefined;
  }
  // A deposit that we once saw final may be missing only because the back end has lost it.
  const isAccountedFor = own.some(({ amount }) => amount === draft.terms.coins.own.amount);
  if (leg.deposits.own !== undefined && !isAccountedFor) return undefined;
  if (own.length > 0) return 'refunded';
  // A copy may not know of a deposit that the back end has pruned.
  const gap = draft.seen.deposits.own?.gap;
  if (swap.restored && gap) return void draft.actions.problems.push(gap);
  // A payment that was asked for may still be on its way.
  const mayBePaid = swap.restored === true || leg.asked.length > 0;
  return (mayBePaid ? draft.isLockOpen : leg.dropped !== undefined) ? 'cancelled' : undefined;
}

/**
 * Whether we gave up and nothing is locked, so that fees need no longer be kept ready. If a
 * reorganisation has undone our deposit, the whole amount may be back in the account.
 */
function isAbandoned({ leg, seen, isFresh, isLockOpen }: LegDraft): boolean {
  return (
    leg.dropped !== undefined &&
    isFresh &&
    (leg.deposits.own === undefined || (isLockOpen && !leg.revealed)) &&
    seen.deposits.own?.found.length === 0 &&
    seen.deposits.theirs !== undefined
  );
}

/** Gives how many of these sides' accounts are empty for good. */
function sweepAll(draft: LegDraft, sides: readonly Side[]): number {
  let swept = 0;
  for (const side of sides) {
    // A token cannot pay for its own transfer.
    const step = side === 'own' ? 'funder-sweep' : 'claimer-sweep';
    if (draft.terms.coins[side].token) draft.attempt(() => draft.askToPay(side, step, Infinity));
    draft.attempt(() => draft.planTransaction(side, { kind: 'sweep' }, Infinity) || swept++);
  }
  return swept;
}

function isConfirmed({ spend }: Deposit): boolean {
  return spend !== undefined && spend.depth > 0;
}

/** Whether the deposit is spent for good, and by that kind of spend if one is given. */
function isSpent(
  draft: LegDraft,
  side: Side,
  deposit: Deposit | undefined,
  kind?: 'claim' | 'refund',
): boolean {
  const spend = deposit?.spend;
  return spend !== undefined && draft.isFinal(side, spend) && (kind ?? spend.kind) === spend.kind;
}

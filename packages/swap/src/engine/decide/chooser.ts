// The chooser's steps up to the moment when it reveals y.
//
// Whoever holds our pre-signature can claim as soon as y is out. So we pre-sign only for legs that
// are funded, reveal only with a pre-signature from each of them, and burn y if one falls away.

import type { Deposit, Tip } from '../../chains/driver.js';
import { listKeys, publicKeysOf } from '../../protocol/keys.js';
import { hasSigned, MAX_ROUNDS, offeredPreSignature, type Round } from '../../protocol/state.js';
import { lockTicks } from '../../protocol/timing.js';
import { dropAsLate, dropAsLeft } from './blame.js';
import type { LegDraft, SwapDraft } from './draft.js';
import { isFunded, mayHavePaid, pinDeposits } from './funding.js';
import { planAdvance, planFunding, provideForClaim } from './funding.js';
import { reveal, TOO_LATE } from './reveal.js';

export function advanceChooser(swap: SwapDraft): void {
  const { state, legs, now } = swap;
  if (legs.some(({ leg }) => leg.revealed)) return;
  const live = (): LegDraft[] => legs.filter(({ leg }) => leg.dropped === undefined);
  for (const each of live()) if (each.leg.heard?.quit) dropAsLeft(state, each);
  if (legs.every(({ leg }) => !leg.locks)) {
    admit(legs, swap.observation.time);
    if (live().length > 0 && live().every(({ leg, isFresh }) => leg.peerKeys && isFresh))
      agree(swap, live());
    return;
  }

  for (const each of live()) each.attempt(() => advanceLeg(swap, each));
  if (swap.isWaiting) return;
  const isOverdue = state.signedAt !== undefined && now > state.signedAt + state.patience * 1000;
  if (isOverdue && live().some(isComplete))
    for (const each of live())
      if (!isComplete(each)) each.drop('The other side held up the batch.', 'them');

  const number = Math.max(...legs.map(({ leg }) => leg.rounds.at(-1)?.number ?? 0));
  // Under a y from before the restart, more may have been signed than the state says.
  const { inheritedWitness } = swap.observation;
  const isInDoubt = inheritedWitness !== undefined && state.witness === inheritedWitness;
  const isBurnt = legs.some(
    ({ leg }) =>
      leg.dropped !== undefined &&
      leg.rounds.some((round) => round.number === number && (round.preSignatures.own || isInDoubt)),
  );
  if (isBurnt || live().length === 0) state.witness = state.signedAt = undefined;
  if (live().length === 0) return;
  if (state.witness === undefined) {
    if (number < MAX_ROUNDS) beginRound(swap, live(), number + 1);
    else for (const each of live()) each.drop('Too many counterparties fell away.');
  } else if (state.signedAt === undefined) {
    if (live().every(isFunded)) preSignAll(swap, live());
  } else if (
    live().every((each) => isComplete(each) && each.until('reveal') > 0 && each.isBackedUp)
  ) {
    reveal(swap, live(), { round: number, witness: state.witness });
  }
}

/** Takes each leg's first acceptance, until the offers expire. */
function admit(legs: readonly LegDraft[], now: number): void {
  const ours = legs.flatMap(({ terms }) => listKeys(publicKeysOf(terms.keys)));
  const theirs = legs.flatMap(({ leg }) => (leg.peerKeys ? listKeys(leg.peerKeys) : []));
  const taken = new Set([...ours, ...theirs]);
  for (const draft of legs) {
    const { leg, terms } = draft;
    if (leg.dropped !== undefined || leg.peerKeys) continue;
    if (now > terms.offer.expires * 1000) {
      draft.drop('Nobody accepted the offer in time.');
    } else if (leg.heard) {
      const expected = taken.size + 3;
      for (const key of listKeys(leg.heard.keys)) taken.add(key);
      if (taken.size === expected) leg.peerKeys = leg.heard.keys;
      else draft.drop('The other side sent a key that is in use already.', 'them');
    }
  }
}

function agree(swap: SwapDraft, legs: readonly LegDraft[]): void {
  beginRound(swap, legs, 1);
  for (const draft of legs) {
    const { terms, seen } = draft;
    const ticks = lockTicks(terms.offer.timing, terms.chains.theirs, terms.chains.own);
    draft.leg.locks = {
      own: draft.timeLock('own', (seen.tips.own as Tip).ticks + ticks.late),
      theirs: draft.timeLock('theirs', (seen.tips.theirs as Tip).ticks + ticks.early),
    };
  }
}

function beginRound(swap: SwapDraft, legs: readonly LegDraft[], number: number): void {
  const made = swap.need({ kind: 'new-round', number, legs: legs.map(({ index }) => index) });
  for (const [k, bindings] of made.bindings.entries())
    legs[k]?.leg.rounds.push({ number, statement: made.statement, bindings, preSignatures: {} });
  swap.state.witness = made.witness;
}

function advanceLeg(swap: SwapDraft, draft: LegDraft): void {
  const { leg, terms, index } = draft;
  const round = leg.rounds.at(-1) as Round;
  pinDeposits(draft);
  if (draft.until('reveal') <= 0) return dropAsLate(swap.state, draft, TOO_LATE);
  if (!mayHavePaid(draft) && draft.until('chooserPays') <= 0)
    return dropAsLate(swap.state, draft, 'The swap was not ready for funding in time.');
  if ((draft.pinned('theirs')?.amount ?? Infinity) < terms.coins.theirs.amount)
    return draft.drop('The other side paid too little.', 'them');
  if (swap.state.recoverySaved && leg.heard?.ready) {
    provideForClaim(draft);
    if (draft.hasClaimFee && draft.isFresh) planFunding(draft, 'chooserPays');
    if (draft.hasClaimFee) draft.attempt(() => planAdvance(draft));
  }
  if (!round.preSignatures.own && !isFunded(draft) && draft.until('funded') <= 0) {
    if (hasSigned(leg)) return draft.drop('A deposit was undone.');
    return dropAsLate(swap.state, draft, 'The escrows were not both funded in time.');
  }

  const [preSignature, deposit] = [offeredPreSignature(leg), draft.secured('theirs')];
  if (!round.preSignatures.own || round.preSignatures.theirs || !preSignature || !deposit) return;
  if (!swap.need({ kind: 'verify', leg: index, deposit, preSignature }))
    return draft.drop('The other side sent a false pre-signature.', 'them');
  round.preSignatures.theirs = preSignature;
  round.amount = String(deposit.amount);
}

function preSignAll(swap: SwapDraft, legs: readonly LegDraft[]): void {
  const deposits = legs.map((each) => ({
    leg: each.index,
    deposit: each.secured('own') as Deposit,
  }));
  const preSignatures = swap.need({ kind: 'pre-sign', deposits });
  for (const [k, { leg }] of legs.entries()) {
    const round = leg.rounds.at(-1) as Round;
    round.preSignatures.own = preSignatures[k];
    round.released = true;
  }
  swap.state.signedAt = swap.now;
}

function isComplete(draft: LegDraft): boolean {
  return isFunded(draft) && draft.leg.rounds.at(-1)?.preSignatures.theirs !== undefined;
}

// The counterparty's steps up to its pre-signature. It pays second and pre-signs second, each time
// after it has checked the chooser's escrow and that its own lock opens well before that one.

import { listKeys, publicKeysOf, type PublicKeys } from '../../protocol/keys.js';
import { MAX_ROUNDS, offeredPreSignature, SIDES } from '../../protocol/state.js';
import type { Message, Role, Round } from '../../protocol/state.js';
import { latest, lockTicks } from '../../protocol/timing.js';
import { ANSWER_GRACE } from '../model/wait.js';
import { dropAsLate, dropAsLeft } from './blame.js';
import type { LegDraft, SwapDraft } from './draft.js';
import { mayHavePaid, pinDeposits, planAdvance, planFunding, provideForClaim } from './funding.js';

/** The chooser's back ends may be a little ahead of ours. */
const LOCK_TOLERANCE = 1.1;

export function advanceCounterparty(swap: SwapDraft, draft: LegDraft): void {
  const { leg, terms, index } = draft;
  const { heard } = leg;
  if (leg.dropped !== undefined || leg.revealed) return;
  if (heard?.quit) return dropAsLeft(swap.state, draft);
  if (!leg.locks) {
    const { gone } = draft.seen;
    if (gone === 'taken') draft.drop('Someone else accepted the offer first.');
    else if (gone === 'withdrawn') draft.drop('The offer has been withdrawn.', 'them');
    else if (swap.now > (terms.offer.expires + ANSWER_GRACE) * 1000)
      draft.drop('No answer came in time. Someone else may have taken the offer.');
    else if (heard?.locktimes && draft.isFresh) agree(swap, draft, heard.keys, heard.locktimes);
    return;
  }

  pinDeposits(draft);
  const hasFunded = mayHavePaid(draft);
  if (draft.until(hasFunded ? 'reveal' : 'counterpartyPays') <= 0) {
    const otherwise = hasFunded
      ? 'The time ran out.'
      : 'The swap was not ready for funding in time.';
    return dropAsLate(swap.state, draft, otherwise);
  }
  if (draft.isFresh && !hasGap(swap, draft))
    return draft.drop('The two time locks have come too close together.');
  if ((draft.pinned('theirs')?.amount ?? Infinity) < terms.coins.theirs.amount)
    return draft.drop('The other side paid too little.', 'them');
  if (heard?.round && heard.round.number > (leg.rounds.at(-1)?.number ?? 0))
    beginRound(swap, draft, heard.round);
  const round = leg.rounds.at(-1);
  if (!round || !swap.state.recoverySaved || leg.dropped !== undefined) return;

  provideForClaim(draft);
  if (!draft.hasClaimFee) return;
  leg.ready = true;
  const [own, theirs] = [draft.secured('own'), draft.secured('theirs')];
  if (!theirs) return;
  planFunding(draft, 'counterpartyPays');
  planAdvance(draft);
  const preSignature = offeredPreSignature(leg);
  // Once we have pre-signed, our claim or refund must depend on no step that is still open.
  if (!own || !preSignature || !SIDES.every((side) => draft.isAdvanced(side))) return;
  if (round.preSignatures.own) {
    // Without the chooser's pre-signature ours is a gift, and the chooser picked the relay.
    if (round.saved && draft.isBackedUp) round.released = true;
  } else if (swap.need({ kind: 'verify', leg: index, deposit: theirs, preSignature })) {
    const [signed] = swap.need({ kind: 'pre-sign', deposits: [{ leg: index, deposit: own }] });
    round.amount = String(theirs.amount);
    round.preSignatures = { theirs: preSignature, own: signed };
  } else {
    draft.drop('The other side sent a false pre-signature.', 'them');
  }
}

function agree(
  swap: SwapDraft,
  draft: LegDraft,
  keys: PublicKeys,
  locktimes: Record<Role, number>,
): void {
  const { leg, terms } = draft;
  if (new Set([keys, publicKeysOf(terms.keys)].flatMap(listKeys)).size < 6)
    return draft.drop('The other side sent a key that is in use already.', 'them');
  leg.locks = {
    own: draft.timeLock('own', locktimes.counterparty),
    theirs: draft.timeLock('theirs', locktimes.chooser),
  };
  const { own, theirs } = terms.chains;
  const offered = lockTicks(terms.offer.timing, own, theirs);
  // The upper bound on their lock matters too: Bitcoin reads a height above 500 million as a date, long past.
  const asOffered =
    draft.leftAtMost('own') <= latest(own, offered.early) * LOCK_TOLERANCE &&
    draft.leftAtMost('theirs') <= latest(theirs, offered.late) * LOCK_TOLERANCE;
  if (asOffered && hasGap(swap, draft) && draft.until('counterpartyPays') > 0) {
    leg.peerKeys = keys;
  } else {
    delete leg.locks;
    draft.drop("The other side's time locks are unsafe, or not those of its offer.", 'them');
  }
}

/** If their chain runs fast and ours slow, we must still have the gap for a refund and a claim. */
function hasGap({ observation }: SwapDraft, draft: LegDraft): boolean {
  // Both as of the observation, since a later clock would shorten only one of them.
  return (
    draft.left('theirs', observation.time) - draft.leftAtMost('own') >= draft.terms.offer.timing.gap
  );
}

/** Earlier rounds are kept, since the chooser may not have erased their y. */
function beginRound(swap: SwapDraft, draft: LegDraft, heard: NonNullable<Message['round']>): void {
  const { number, statement, bindings } = heard;
  if (number > MAX_ROUNDS) return draft.drop('The other side started too many rounds.', 'them');
  const round: Round = { number, statement, bindings, preSignatures: {} };
  if (swap.need({ kind: 'check-round', leg: draft.index, round })) draft.leg.rounds.push(round);
  else draft.drop('The other side sent a false proof.', 'them');
}

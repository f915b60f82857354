// Says truly why a leg is given up, by the step that was missing. It never decides whether it is.

import { SIDES, type Party, type SwapState } from '../../protocol/state.js';
import { missingStep, type Step } from '../model/wait.js';
import type { LegDraft } from './draft.js';

const LATE: Partial<Record<Step, [reason: string, by: Party]>> = {
  'your-readiness': ['You did not save the recovery file or provide for fees in time.', 'you'],
  'your-payment': ['You did not lock your coins in time.', 'you'],
  'your-signature': ['You did not save the second recovery file and sign in time.', 'you'],
  answer: ['The other side did not answer in time.', 'them'],
  'their-readiness': ['The other side did not get ready in time.', 'them'],
  'their-payment': ['The other side did not lock its coins in time.', 'them'],
  'their-signature': ['The other side did not sign in time.', 'them'],
  'their-claim': ['The other side did not claim in time.', 'them'],
};

/** For a payment that is locked, and lacks only its advance. */
const LATE_ADVANCE: Partial<Record<Step, [reason: string, by: Party]>> = {
  'your-payment': ["You did not release the fee of the other side's claim in time.", 'you'],
  'their-payment': ['The other side did not release the fee of your claim in time.', 'them'],
};

const BY_MESSAGE: Step[] = ['answer', 'their-readiness', 'their-signature'];

/** For a deadline that has passed. `otherwise` is for when neither party is known to be late. */
export function dropAsLate(swap: SwapState, draft: LegDraft, otherwise: string): void {
  const step = missingStep(swap, draft);
  // One who pays a moment before the deadline leaves the other no time.
  const wasAsked = step !== 'your-payment' || !draft.leg.ready || !wasLeftNoTime(draft);
  // After a restart their last message may not have come yet.
  const mayBeDone = draft.seen.isUnheard === true && BY_MESSAGE.includes(step);
  const isLocked = SIDES.every((side) => draft.secured(side));
  const late = (isLocked && LATE_ADVANCE[step]) || LATE[step];
  const [reason, by] = (wasAsked && !mayBeDone && late) || [otherwise];
  draft.drop(reason, by);
}

function wasLeftNoTime(draft: LegDraft): boolean {
  const depth = draft.pinned('theirs')?.depth ?? Infinity;
  return !draft.leg.asked.includes('lock') && depth <= draft.terms.chains.theirs.confirmations;
}

/** The other side says only that it has stopped, which it also does when we were the late one. */
export function dropAsLeft(swap: SwapState, draft: LegDraft): void {
  const step = missingStep(swap, draft);
  const isOurMove = LATE[step]?.[1] === 'you';
  const deadline =
    step === 'your-readiness' || (step === 'your-payment' && swap.role === 'chooser')
      ? 'chooserPays'
      : step === 'your-payment'
        ? 'counterpartyPays'
        : 'reveal';
  if (draft.until(deadline) > 0) {
    if (isOurMove) draft.drop('The other side has withdrawn while it was your turn.');
    else draft.drop('The other side has withdrawn.', 'them');
  } else if (isOurMove) {
    dropAsLate(swap, draft, 'The time ran out.');
  } else {
    // Its last message no longer shows what it had signed.
    draft.drop('The time ran out.');
  }
}

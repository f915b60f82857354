// Says what the user of a swap must do next, and by when.

import type { QuorateError } from '@quorate/sdk';

import { formatAmount } from '../chains/amount.js';
import type { Payment } from '../chains/payment.js';
import type { LegView } from '../engine/model/leg-view.js';
import { isRefunding, phaseOf } from '../engine/model/phase.js';
import type { Wait } from '../engine/model/wait.js';
import { hasSigned, type SwapState } from '../protocol/state.js';

/** What the user must do next, and by when. */
export interface NextStep {
  /**
   * `stay` means that the swap needs this engine running to go on, and `return` that it may be
   * closed but must be running again by the time given.
   */
  action: 'share-offer' | 'save-recovery' | 'pay' | 'stay' | 'return' | 'none';
  /** The same as a sentence, without the time. */
  text: string;
  by: Date | undefined;
  /** What is to be paid, for `pay`. */
  payments: Payment[];
}

const URGENCY: readonly NextStep['action'][] = [
  'pay',
  'save-recovery',
  'share-offer',
  'stay',
  'return',
  'none',
];

const SAVE_AGAIN = {
  action: 'save-recovery',
  text: 'Save the recovery file again: the last one opens only with your old passphrase.',
} as const;

export interface Standing {
  view: LegView;
  payments: Payment[];
  problems: QuorateError[];
  isOver: boolean;
  wait: Wait | undefined;
  waitEnds: Date | undefined;
}

/** The most urgent step of any leg, with the payments of all. */
export function nextStepOf(
  state: SwapState,
  legs: readonly Standing[],
  isFileOutdated: boolean,
): NextStep {
  const steps = legs.map((leg) => nextStep(state, leg));
  const [first] = steps.toSorted(
    (a, b) =>
      URGENCY.indexOf(a.action) - URGENCY.indexOf(b.action) ||
      Number(a.by ?? Infinity) - Number(b.by ?? Infinity),
  ) as [NextStep];
  const payments = steps.flatMap((step) => step.payments);
  const mustSave = isFileOutdated && first.action !== 'none' && payments.length === 0;
  return {
    ...first,
    payments,
    ...(mustSave && SAVE_AGAIN),
    ...(payments.length > 1 && { text: `Make ${payments.length} payments from your own wallet.` }),
  };
}

function nextStep(
  state: SwapState,
  { view, payments, isOver, wait, waitEnds }: Standing,
): NextStep {
  const { leg } = view;
  const { offer, role } = view.terms;
  const step = (action: NextStep['action'], text: string, by?: Date | number): NextStep => {
    return { action, text, by: typeof by === 'number' ? view.dateIn(by) : by, payments: [] };
  };
  const phase = phaseOf(state, view);
  if (isOver) return step('none', 'Nothing is left to do.');

  const [payment] = payments;
  if (payment) {
    const amount = formatAmount(payment.amount, payment);
    const text =
      payment.purpose === 'gas'
        ? `Pay ${amount} for fees to ${payment.address}. What is not used comes back.`
        : `Pay exactly ${amount} to ${payment.address}, once.`;
    return { ...step('pay', text, payment.by), payments };
  }
  const refundStep = view.isLockOpen
    ? step('stay', 'Stay online until your refund is final.')
    : step(
        'return',
        'Come back when your lock opens, for the refund of anything you paid.',
        view.dateIn(view.leftAtMost('own')) ?? view.left('own'),
      );
  if (leg.reopened) return refundStep;
  if (phase === 'claim-held' && !view.isLockOpen && !view.pinned('theirs')?.spend)
    return step(
      'stay',
      'It is too late to claim safely. Stay online in case the other side has seen your claim.',
      view.left('own'),
    );
  const expires = new Date(offer.expires * 1000);
  if (phase === 'offered')
    return step('share-offer', 'Give the offer to one counterparty, and stay online.', expires);
  const isRisky = role === 'counterparty' && hasSigned(leg);
  if (wait === 'other-legs' && !isRisky)
    return step('stay', 'Stay online while the batch waits for its other legs.', waitEnds);
  if (phase === 'agreeing')
    return step('stay', 'Stay online until the terms are fixed.', waitEnds ?? expires);
  if (!leg.locks) return step('stay', 'Nothing was paid. Wait a moment while the swap ends.');
  if (phase === 'claiming' && view.hasReceived)
    return step('stay', 'Your claim is final. Stay online until all has reached your address.');
  if (phase === 'claiming') {
    // A claim that is not in a block yet needs the margin to become final.
    const isMined = (view.pinned('theirs')?.spend?.depth ?? 0) > 0;
    const seconds = view.left('theirs') - (isMined ? 0 : offer.timing.margin);
    return step('stay', 'Stay online until your claim is final.', seconds);
  }
  const round = leg.rounds.at(-1);
  const isUnsaved = role === 'counterparty' && round?.preSignatures.own && !round.saved;
  if (phase === 'signing' && isUnsaved && !state.restored)
    return step(
      'save-recovery',
      'Save the recovery file again: only this one can claim without the relay. The swap waits for that, but a batch soon goes on without you.',
      view.until('reveal'),
    );
  // Once it has pre-signed, a counterparty must be there to claim before the chooser's lock opens.
  if (role === 'counterparty' && (hasSigned(leg) || state.restored) && !view.hasReceived) {
    const text =
      'Stay online if you can. If you leave, be back in time to claim or refund, or you may lose your coins.';
    return step(
      phase === 'signing' || view.isLockOpen ? 'stay' : 'return',
      text,
      view.left('theirs') - offer.timing.margin,
    );
  }
  if (isRefunding(phase)) {
    if (state.restored && hasSigned(leg) && !view.hasReceived)
      return step('stay', 'Stay online until the swap has settled.', view.left('theirs'));
    const isEmpty = view.deposits('own')?.length === 0 && leg.deposits.own === undefined;
    if (isEmpty && !state.restored)
      return step(
        'stay',
        'Nothing is locked. Stay online while anything you paid comes back.',
        view.left('own'),
      );
    return refundStep;
  }
  if (!state.recoverySaved)
    return step(
      'save-recovery',
      'Save the recovery file. Nothing is funded before that.',
      view.until('chooserPays'),
    );
  if (phase === 'funding')
    return step(
      'stay',
      'Stay online while both escrows are funded and confirmed.',
      waitEnds ?? view.until('funded'),
    );
  return step('stay', 'Stay online while both sides sign.', waitEnds ?? view.until('reveal'));
}

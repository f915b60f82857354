// What a leg waits for before the secret is out. It informs the user, and permits no step.

import { hasSigned, offeredPreSignature, type Side, type SwapState } from '../../protocol/state.js';
import { transactionName } from './decision.js';
import type { LegView } from './leg-view.js';

/** The chooser starts a batch when its offers expire, and may be slow to notice. */
export const ANSWER_GRACE = 600;

/**
 * What holds a leg up. `answer` is the other side's engine, `their-readiness` its recovery file
 * and deposit for fees, and `chains` a back end that lags or does not answer, or a frozen token.
 */
export type Wait =
  | 'you'
  | 'acceptance'
  | 'answer'
  | 'their-readiness'
  | 'their-payment'
  | 'their-signature'
  | 'their-claim'
  | 'confirmation'
  | 'other-legs'
  | 'chains';

/** The same, with our own steps told apart. `nothing` means that this leg could go on. */
export type Step =
  | Exclude<Wait, 'you' | 'other-legs'>
  | 'your-readiness'
  | 'your-payment'
  | 'your-signature'
  | 'nothing';

export function isLive({ leg }: LegView): boolean {
  return leg.dropped === undefined && !leg.revealed && !leg.outcome;
}

/** The first step of this leg that is still missing. */
export function missingStep(swap: SwapState, view: LegView): Step {
  const { leg } = view;
  const isChooser = swap.role === 'chooser';
  if (!leg.locks) {
    if (isChooser && !leg.peerKeys) return 'acceptance';
    if (!view.isFresh) return 'chains';
    return isChooser ? 'nothing' : 'answer';
  }
  const round = leg.rounds.at(-1);
  if (!swap.recoverySaved) return 'your-readiness';
  if (!round) return 'answer';
  if (isChooser && !leg.heard?.ready) return 'their-readiness';
  if (!isChooser && !leg.ready) return 'your-readiness';
  for (const side of isChooser ? (['own', 'theirs'] as const) : (['theirs', 'own'] as const)) {
    const step = missingPayment(view, side);
    if (step) return step;
  }
  const step = missingAdvance(view, 'theirs') ?? missingAdvance(view, 'own');
  if (step) return step;
  const isOffered = (round.preSignatures.theirs ?? offeredPreSignature(leg)) !== undefined;
  if (isChooser) return round.preSignatures.own && !isOffered ? 'their-signature' : 'nothing';
  if (!isOffered) return 'their-signature';
  return round.released ? 'their-claim' : 'your-signature';
}

/** A deposit that has been refunded since was still paid. */
function missingPayment(view: LegView, side: Side): Step | undefined {
  const paid = view.deposits(side)?.filter(({ amount }) => amount >= view.terms.coins[side].amount);
  if (!paid || !view.isFresh) return 'chains';
  if (paid.length === 0) return side === 'own' ? 'your-payment' : 'their-payment';
  if (!paid.some((deposit) => view.isFinal(side, deposit))) return 'confirmation';
  return side === 'theirs' && !view.pinned(side) ? 'answer' : undefined;
}

function missingAdvance(view: LegView, side: Side): Step | undefined {
  const deposit = view.pinned(side);
  if (deposit?.frozen) return 'chains';
  if (view.isAdvanced(side)) return undefined;
  const isSent =
    side === 'own' && transactionName(side, { kind: 'advance' }) in view.leg.transactions;
  if (isSent || deposit?.advanceDepth !== undefined) return 'confirmation';
  return side === 'own' ? 'your-payment' : 'their-payment';
}

/** For each leg that can still go ahead. */
export function waitsOf(swap: SwapState, views: readonly LegView[]): (Wait | undefined)[] {
  const steps = views.map((view) =>
    isLive(view) && !swap.restored ? missingStep(swap, view) : undefined,
  );
  const isHeldUp = steps.some((step) => step !== undefined && step !== 'nothing');
  return steps.map((step, k) => {
    if (step === 'nothing') return isHeldUp ? 'other-legs' : 'you';
    if (step === 'your-readiness' || step === 'your-payment' || step === 'your-signature')
      return 'you';
    const { seen, leg } = views[k] as LegView;
    const isChoosersMove =
      step === 'their-signature' || step === 'their-claim' || (step === 'answer' && !leg.locks);
    return isChoosersMove && seen.waitsForOthers ? 'other-legs' : step;
  });
}

/** When the engine stops waiting, and gives up the leg that is late. */
export function endOfWait(
  swap: SwapState,
  view: LegView,
  waits: readonly (Wait | undefined)[],
): Date | undefined {
  const [{ leg, terms }, wait] = [view, waits[view.index]];
  const isChooser = swap.role === 'chooser';
  if (!wait) return undefined;
  if (!leg.locks) {
    const grace = isChooser || wait === 'other-legs' ? 0 : ANSWER_GRACE;
    return new Date((terms.offer.expires + grace) * 1000);
  }
  const step = missingStep(swap, view);
  const hasPaid = leg.asked.includes('lock') || (view.deposits('own')?.length ?? 0) > 0;
  if (!hasSigned(leg)) {
    if (step === 'your-readiness' || (isChooser && (!hasPaid || step === 'your-payment')))
      return view.dateIn(view.until('chooserPays'));
    if (!hasPaid || step === 'your-payment') return view.dateIn(view.until('counterpartyPays'));
    if (isChooser || wait === 'other-legs') return view.dateIn(view.until('funded'));
  }
  // Patience counts only while another leg has signed.
  const patience =
    swap.signedAt !== undefined && waits.includes('other-legs')
      ? (swap.signedAt - view.now) / 1000 + swap.patience
      : Infinity;
  return view.dateIn(Math.min(patience, view.until('reveal')));
}

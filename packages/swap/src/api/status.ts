// Says where a swap stands, and what its user must do next and by when.

import type { QuorateError } from '@quorate/sdk';

import { formatAmount } from '../chains/amount.js';
import type { Actions, Payment } from '../engine/model/decision.js';
import type { LegView } from '../engine/model/leg-view.js';
import { phaseOf, type Phase } from '../engine/model/phase.js';
import type { Runner } from '../engine/runner.js';
import type { Coins } from '../protocol/offer.js';
import { hasEnded, hasSigned } from '../protocol/state.js';
import type { Leg, Outcome, Role, Side, SwapState } from '../protocol/state.js';

/** How far a leg has come, or how it ended. */
export type Stage =
  'offered' | 'agreeing' | 'funding' | 'signing' | 'claiming' | 'refunding' | Outcome;

/** The coins of one side of a leg, and where they stand. */
export interface EscrowStatus extends Coins {
  /** `unknown` while its chain does not answer. `claimed` and `refunded` may still be unconfirmed. */
  state: 'unknown' | 'empty' | 'confirming' | 'funded' | 'claimed' | 'refunded';
  /** The soonest that its funder can take it back. */
  opens: Date | undefined;
}

/** Where the trade with one counterparty stands. */
export interface LegStatus {
  stage: Stage;
  /** The text to give to one counterparty. */
  offer: string;
  give: EscrowStatus;
  take: EscrowStatus;
  /** Why the leg was given up, if it was. */
  reason: string | undefined;
  /** The latest version of each transaction that this side has sent. */
  transactions: { kind: string; id: string }[];
}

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

/** All that a user needs to see of a swap. */
export interface SwapStatus {
  id: string;
  role: Role;
  created: Date;
  finished: boolean;
  /** Whether it comes from a recovery file or a backup, and so only claims and refunds. */
  restored: boolean;
  legs: LegStatus[];
  next: NextStep;
  /** Faults that the engine is retrying. */
  problems: QuorateError[];
  relayConnected: boolean;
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

const REFUNDING = [
  'claim-held',
  'peer-refunded',
  'given-up',
  'stray-payment',
  'late-payment',
] as const;

const FINAL_STATES: Record<Outcome, Record<Side, EscrowStatus['state']>> = {
  swapped: { own: 'claimed', theirs: 'claimed' },
  cancelled: { own: 'empty', theirs: 'empty' },
  refunded: { own: 'refunded', theirs: 'unknown' },
  lost: { own: 'claimed', theirs: 'unknown' },
};

const isRefunding = (phase: Phase): phase is (typeof REFUNDING)[number] =>
  REFUNDING.some((each) => each === phase);

const stageOf = (phase: Phase): Stage => (isRefunding(phase) ? 'refunding' : phase);

export function statusOf(runner: Runner): SwapStatus {
  const { state, actions, failure, isFinished, relay, isFileOutdated } = runner;
  const views = runner.viewsOf();
  const steps = views.map((view) => nextStep(state, view, actions[view.index] as Actions));
  const [first] = steps.toSorted(
    (a, b) =>
      URGENCY.indexOf(a.action) - URGENCY.indexOf(b.action) ||
      Number(a.by ?? Infinity) - Number(b.by ?? Infinity),
  ) as [NextStep];
  const payments = steps.flatMap((step) => step.payments);
  const open = actions.filter((_, k) => !hasEnded(state.legs[k] as Leg));
  const mustSave = isFileOutdated && !isFinished && payments.length === 0;
  const faults = [failure ?? [], (!isFinished && relay.fault) || []].flat();
  const problems = [...faults, ...open.flatMap((each) => each.problems)];
  return {
    id: state.id,
    role: state.role,
    created: new Date(state.created),
    finished: isFinished,
    restored: state.restored === true,
    legs: views.map((view) => ({
      stage: stageOf(phaseOf(state, view)),
      offer: view.leg.offer,
      give: escrowStatus(view, 'own'),
      take: escrowStatus(view, 'theirs'),
      reason: reasonOf(view.leg),
      transactions: Object.entries(view.leg.transactions).map(([name, { id }]) => ({
        kind: name.split(' ')[0] as string,
        id,
      })),
    })),
    next: {
      ...first,
      payments,
      ...(mustSave && SAVE_AGAIN),
      ...(payments.length > 1 && {
        text: `Make ${payments.length} payments from your own wallet.`,
      }),
    },
    problems: [...new Map(problems.map((problem) => [problem.message, problem])).values()],
    relayConnected: relay.connected,
  };
}

function reasonOf({ outcome, reopened, dropped }: Leg): string | undefined {
  if (reopened) return 'Coins came after the swap had ended.';
  return outcome === 'swapped' ? undefined : dropped;
}

function escrowStatus(view: LegView, side: Side): EscrowStatus {
  const { leg, terms } = view;
  const [coins, deposits] = [terms.coins[side], view.deposits(side)];
  if (leg.outcome && !(leg.reopened && side === 'own'))
    return { ...coins, state: FINAL_STATES[leg.outcome][side], opens: undefined };
  const deposit = leg.reopened
    ? (deposits?.findLast(({ spend }) => !spend) ?? deposits?.at(-1))
    : (view.pinned(side) ?? deposits?.[0]);
  const opens = view.dateIn(view.left(side));
  if (!deposit) return { ...coins, state: deposits || !leg.locks ? 'empty' : 'unknown', opens };
  if (deposit.spend) return { ...coins, state: `${deposit.spend.kind}ed`, opens };
  return { ...coins, state: view.isFinal(side, deposit) ? 'funded' : 'confirming', opens };
}

function nextStep(state: SwapState, view: LegView, actions: Actions): NextStep {
  const { leg } = view;
  const { offer, chains, role } = view.terms;
  const step = (action: NextStep['action'], text: string, by?: Date | number): NextStep => {
    return { action, text, by: typeof by === 'number' ? view.dateIn(by) : by, payments: [] };
  };
  const phase = phaseOf(state, view);
  if (hasEnded(leg)) return step('none', 'Nothing is left to do.');

  // A leg that has been cancelled since its payments were decided must not be paid.
  const isCurrent = leg.dropped === actions.dropped;
  const payments = isCurrent ? actions.payments.map(({ payment }) => ({ ...payment })) : [];
  const [payment] = payments;
  if (payment) {
    const chain = payment.chain === chains.own.id ? chains.own : chains.theirs;
    const amount = formatAmount(payment.amount, chain);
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
  if (phase === 'agreeing') return step('stay', 'Stay online until the terms are fixed.', expires);
  if (!leg.locks) return step('stay', 'Nothing was paid. Wait a moment while the swap ends.');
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
      view.until('funded'),
    );
  return step('stay', 'Stay online while both sides sign.', view.until('reveal'));
}

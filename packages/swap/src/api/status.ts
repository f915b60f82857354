// Says where a swap stands.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Asset } from '../chains/driver.js';
import { transactionName, type Actions } from '../engine/model/decision.js';
import { whyNotDroppable } from '../engine/model/droppable.js';
import type { LegView } from '../engine/model/leg-view.js';
import { isRefunding, phaseOf, type Phase } from '../engine/model/phase.js';
import { endOfWait, isLive, waitsOf, type Wait } from '../engine/model/wait.js';
import type { Runner } from '../engine/runner.js';
import type { Coins } from '../protocol/offer.js';
import { hasEnded, hasSigned, payeeOn } from '../protocol/state.js';
import type { Leg, Outcome, Role, Side, SwapState } from '../protocol/state.js';
import { nextStepOf, type NextStep, type Standing } from './next-step.js';

/** How far a leg has come, or how it ended. */
export type Stage =
  | 'offered'
  | 'agreeing'
  | 'funding'
  | 'signing'
  | 'claiming'
  | 'refunding'
  | Outcome;

/** How near a transaction is to being final. `have` stops at `needed`. */
export interface Confirmations {
  have: number;
  needed: number;
}

/** The coins of one side of a leg, and where they stand. */
export interface EscrowStatus extends Coins, Asset {
  /** `unknown` while its chain does not answer. `claimed` and `refunded` may still be unconfirmed. */
  state: 'unknown' | 'empty' | 'confirming' | 'funded' | 'claimed' | 'refunded';
  /** The id of the transaction that funded it, once its chain shows one. */
  transaction: string | undefined;
  /** Those of that transaction. */
  confirmations: Confirmations;
  /** Those of its claim or refund. */
  spendConfirmations: Confirmations;
  /** The soonest that its funder can take it back. */
  opens: Date | undefined;
  /** The user's address on this chain, to which a claim or refund goes or went. */
  payout: string;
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
  /** Whose choice, delay or fault that was, where it is known. */
  stoppedBy: 'you' | 'them' | undefined;
  /** What holds the leg up, until the secret is out or it is given up. */
  waitingFor: Wait | undefined;
  /** When the engine stops waiting for that. */
  waitEnds: Date | undefined;
  /** Whether `swap.dropLeg` would let the batch go on without it. */
  canDrop: boolean;
  /** The latest version of each transaction that this side has sent. */
  transactions: { kind: string; id: string }[];
}

/** All that a user needs to see of a swap. */
export interface SwapStatus {
  id: string;
  role: Role;
  created: Date;
  /** It turns false again if coins come after the end. */
  finished: boolean;
  /** Set while a leg that has ended is watched for a payment in flight. `swaps.remove` waits for that. */
  watchedUntil: Date | undefined;
  /** Whether it comes from a recovery file or a backup, and so only claims and refunds. */
  restored: boolean;
  legs: LegStatus[];
  next: NextStep;
  /** Faults that the engine is retrying. */
  problems: QuorateError[];
  relayConnected: boolean;
}

const NO_RELAY =
  'The relay does not answer, so no message gets through. Claims and refunds that are signed go on.';

const FINAL_STATES: Record<Outcome, Record<Side, EscrowStatus['state']>> = {
  swapped: { own: 'claimed', theirs: 'claimed' },
  cancelled: { own: 'empty', theirs: 'empty' },
  refunded: { own: 'refunded', theirs: 'unknown' },
  lost: { own: 'claimed', theirs: 'unknown' },
};

const stageOf = (phase: Phase): Stage => (isRefunding(phase) ? 'refunding' : phase);

export function statusOf(runner: Runner): SwapStatus {
  const { state, relay, isFileOutdated } = runner;
  const views = runner.viewsOf();
  const waits = waitsOf(state, views);
  const legs = views.map((view): Standing => {
    const actions = runner.actions[view.index] as Actions;
    const isOver = hasEnded(view.leg) || isOnlyWatched(runner, view);
    // A leg that has been cancelled since its payments were decided must not be paid.
    const due = view.leg.dropped === actions.dropped ? actions.payments : [];
    return {
      view,
      payments: due.map((each) => runner.payer.describe(view.index, each)),
      problems: actions.problems,
      isOver,
      wait: waits[view.index],
      waitEnds: endOfWait(state, view, waits),
    };
  });
  const watched = legs.filter(({ view, isOver }) => isOver && !hasEnded(view.leg));
  const ends = watched.map(({ view }) =>
    Number(view.dateIn(view.leftAtMost('own')) ?? view.dateIn(view.left('own'))),
  );
  return {
    id: state.id,
    role: state.role,
    created: new Date(state.created),
    finished: legs.every(({ isOver }) => isOver),
    watchedUntil: ends.length > 0 ? new Date(Math.max(...ends)) : undefined,
    restored: state.restored === true,
    legs: legs.map((leg) => legStatus(state, leg)),
    next: nextStepOf(state, legs, isFileOutdated),
    problems: problemsOf(
      runner,
      legs.filter(({ isOver }) => !isOver),
    ),
    relayConnected: relay.connected,
  };
}

/** A copy cannot know what its original has asked the user to pay since. */
function isOnlyWatched({ state, payer }: Runner, { leg, index }: LegView): boolean {
  const isBack = (side: Side): boolean =>
    transactionName(side, { kind: 'sweep' }) in leg.transactions;
  const isPaying = !payer.inFlight(index).every(isBack);
  return leg.idle === true && !leg.outcome && !state.restored && !isPaying;
}

function legStatus(state: SwapState, { view, isOver, wait, waitEnds }: Standing): LegStatus {
  const { leg } = view;
  const outcome = leg.outcome ?? (isOver ? 'cancelled' : undefined);
  const escrow = (side: Side): EscrowStatus => {
    const { chain } = view.terms.coins[side];
    // Where this copy signed no payout, the original did.
    const paidTo = leg.paidTo?.[side] ?? state.addresses[chain] ?? '';
    return {
      ...escrowStatus(view, side, outcome),
      payout: isOver ? paidTo : payeeOn(state, chain),
    };
  };
  return {
    stage: isOver && outcome ? outcome : stageOf(phaseOf(state, view)),
    offer: leg.offer,
    give: escrow('own'),
    take: escrow('theirs'),
    reason: reasonOf(leg),
    stoppedBy: leg.reopened || outcome === 'swapped' ? undefined : leg.droppedBy,
    waitingFor: wait,
    waitEnds,
    canDrop: whyNotDroppable(state, view.index) === undefined,
    transactions: Object.entries(leg.transactions).map(([name, { id }]) => ({
      kind: name.split(' ')[0] as string,
      id,
    })),
  };
}

function problemsOf({ state, failure, relay }: Runner, open: readonly Standing[]): QuorateError[] {
  const problems = [failure, open.length > 0 ? relay.fault : undefined];
  // Claims and refunds need no relay, but a copy gets missing pre-signatures from it.
  const needsRelay = ({ view }: Standing): boolean =>
    isLive(view) && !(state.restored && hasSigned(view.leg));
  if (relay.isUnreachable && !relay.fault && open.some(needsRelay))
    problems.push(new QuorateError('unreachable', NO_RELAY));
  const all = [...problems.flatMap((each) => each ?? []), ...open.flatMap((leg) => leg.problems)];
  return [...new Map(all.map((problem) => [problem.message, problem])).values()];
}

function reasonOf({ outcome, reopened, dropped }: Leg): string | undefined {
  if (reopened) return 'Coins came after the swap had ended.';
  return outcome === 'swapped' ? undefined : dropped;
}

function escrowStatus(
  view: LegView,
  side: Side,
  outcome: Outcome | undefined,
): Omit<EscrowStatus, 'payout'> {
  const { leg, terms } = view;
  const [deposits, needed] = [view.deposits(side), terms.chains[side].confirmations];
  const outOf = (depth = 0): Confirmations => ({ have: Math.min(depth, needed), needed });
  const coins = { ...terms.assets[side], amount: terms.coins[side].amount };
  if (outcome && !(leg.reopened && side === 'own')) {
    const [state, transaction] = [FINAL_STATES[outcome][side], leg.fundedBy?.[side]];
    const isSpent = state === 'claimed' || state === 'refunded';
    const confirmations = outOf(isSpent || transaction ? needed : 0);
    const spendConfirmations = outOf(isSpent ? needed : 0);
    return { ...coins, state, transaction, confirmations, spendConfirmations, opens: undefined };
  }
  const deposit = leg.reopened
    ? (deposits?.findLast(({ spend }) => !spend) ?? deposits?.at(-1))
    : (view.pinned(side) ?? deposits?.[0]);
  const stateOf = (): EscrowStatus['state'] => {
    if (!deposit) return deposits || !leg.locks ? 'empty' : 'unknown';
    if (deposit.spend) return `${deposit.spend.kind}ed`;
    return view.isFinal(side, deposit) ? 'funded' : 'confirming';
  };
  return {
    ...coins,
    state: stateOf(),
    transaction: deposit?.transaction ?? (leg.reopened ? undefined : leg.fundedBy?.[side]),
    confirmations: outOf(deposit?.depth),
    spendConfirmations: outOf(deposit?.spend?.depth),
    opens: view.dateIn(view.left(side)),
  };
}

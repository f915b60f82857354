import type { ChainRules, PaidStep, Transaction } from '../../chains/driver.js';
import { asProblem, failure } from '../../common/errors.js';
import { giveUp, type Leg, type Party, type Side, type SwapState } from '../../protocol/state.js';
import { coinOf, type Terms } from '../../protocol/terms.js';
import { transactionName } from '../model/decision.js';
import type { Actions, Broadcast, Intent, Prepared, Purpose, Results } from '../model/decision.js';
import { LegView } from '../model/leg-view.js';
import type { Observation } from '../model/observation.js';

/** Ends a step that needs the result of an intent. It runs again once that is prepared. */
class NotPrepared extends Error {}

/** One leg while it is decided: its own copy of the state, and what is to be done for it. */
export class LegDraft extends LegView {
  readonly actions: Actions = { payments: [], broadcasts: [], problems: [...this.seen.problems] };
  /** Whether the fee of our claim is provided for. */
  hasClaimFee = false;

  constructor(
    private readonly swap: SwapDraft,
    ...view: ConstructorParameters<typeof LegView>
  ) {
    super(...view);
  }

  /** A fault on one chain or leg must not keep the others from being served. */
  attempt(step: () => unknown): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof NotPrepared)) this.actions.problems.push(asProblem(error));
    }
  }

  drop(reason: string, by?: Party): void {
    giveUp(this.leg, reason, by);
  }

  /** Asks the user for what a step still lacks, and gives whether it lacks nothing. */
  askToPay(side: Side, step: PaidStep, seconds: number, name: string = step): boolean {
    if (!this.deposits(side)) return false;
    const required = this.swap.need({ kind: 'required-payment', leg: this.index, side, step });
    if (!required) return true;
    if (required === 'pending') return false;
    // The wallet is called once for each occasion, so that no crash or slow chain makes it pay twice.
    const occasion = step === 'lock' && required.purpose === 'gas' ? 'lock-gas' : name;
    const wasAsked = this.leg.asked.includes(occasion);
    // Any stranger can send tokens to a swap that has ended, and must not be able to make the user pay.
    const isNew = !wasAsked && !(this.leg.reopened && step.endsWith('sweep'));
    if (isNew) this.leg.asked.push(occasion);
    const asset = required.token ? this.terms.assets[side] : coinOf(this.terms.chains[side]);
    const payment = { ...required, ...asset, by: this.dateIn(seconds) };
    this.actions.payments.push({ payment, side, occasion, wasAsked, isNew });
    return false;
  }

  /** Keeps a transaction pending, and gives whether there is one. */
  planTransaction(side: Side, purpose: Purpose, secondsLeft: number): boolean {
    const leg = this.index;
    const transaction = this.swap.need({ kind: 'transaction', leg, side, purpose, secondsLeft });
    if (transaction) this.keepPending(side, purpose, transaction);
    return transaction !== undefined;
  }

  keepPending(side: Side, purpose: Purpose, transaction: Transaction): void {
    const [{ leg }, name] = [this, transactionName(side, purpose)];
    const payee = this.swap.state.redirected?.[this.terms.chains[side].id]?.address;
    const isPayout = purpose.kind !== 'lock' && purpose.kind !== 'advance';
    if (payee && isPayout && leg.transactions[name]?.id !== transaction.id)
      leg.paidTo = { ...leg.paidTo, [side]: payee };
    leg.transactions[name] = transaction;
    // The spend that the chain shows may be an earlier version.
    const isSeen = 'deposit' in purpose && purpose.deposit.spend?.kind === purpose.kind;
    if (!isSeen || !this.swap.observation.accepted.has(transaction.id))
      this.queueBroadcast({ side, kind: purpose.kind, transaction });
    if (transaction.warning !== undefined)
      this.actions.problems.push(failure(String(transaction.warning)));
  }

  queueBroadcast(broadcast: Broadcast): void {
    if (!this.swap.observation.resent.has(broadcast.transaction.id))
      this.actions.broadcasts.push(broadcast);
  }
}

/** A copy of the swap to decide on, with what the relay has brought. */
export class SwapDraft {
  readonly state: SwapState;
  readonly legs: readonly LegDraft[];
  readonly intents = new Map<string, Intent>();

  constructor(
    stored: SwapState,
    terms: readonly Terms<ChainRules>[],
    readonly observation: Observation,
    private readonly prepared: ReadonlyMap<string, Prepared>,
    readonly now: number,
  ) {
    const legs = stored.legs.map((leg, k) => ({ ...leg, ...observation.legs[k]?.received }));
    this.state = structuredClone({ ...stored, legs });
    this.legs = observation.legs.map(
      (seen, k) => new LegDraft(this, k, this.state.legs[k] as Leg, terms[k] as Terms, seen, now),
    );
  }

  /** Whether a step has ended early, so that nothing which depends on it may be decided yet. */
  get isWaiting(): boolean {
    return this.intents.size > 0;
  }

  /** Gives an intent's result or throws its fault. If it has neither yet, asks for it and ends the step. */
  need<I extends Intent>(intent: I): Results[I['kind']] {
    // Time moves on between decisions, and must not make the same intent a new one.
    const name = JSON.stringify(intent, (key, value: unknown) =>
      key === 'secondsLeft' ? undefined : typeof value === 'bigint' ? String(value) : value,
    );
    const prepared = this.prepared.get(name);
    if (!prepared) {
      this.intents.set(name, intent);
      throw new NotPrepared();
    }
    if ('problem' in prepared) throw prepared.problem;
    return prepared.result as Results[I['kind']];
  }
}

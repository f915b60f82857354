// Turns intents into signatures, signed transactions and fee quotes, and gives messages their
// revisions. It asks back ends for fees, but stores nothing and sends nothing.

import type { Chain, Deposit, Transaction, Transfer } from '../chains/driver.js';
import { asProblem, failure, unsafe } from '../common/errors.js';
import { payeeOn, type Revealed, type Side, type SwapState } from '../protocol/state.js';
import type { Terms } from '../protocol/terms.js';
import type { AdaptorScheme } from './adaptor.js';
import type { SwapContext } from './context.js';
import { transactionName } from './model/decision.js';
import type { Decision, FirstClaim, Intent, Prepared, Purpose, Results } from './model/decision.js';
import type { LegView } from './model/leg-view.js';

type View = LegView<Chain>;

/** By what factor fees may have risen since an amount was just worth an escrow. */
const FEE_RISE = 2n;

/** Adds the result or the fault of each intent to `prepared`. */
export async function prepare(
  context: SwapContext,
  { state, intents, observation }: Decision,
  prepared: Map<string, Prepared>,
): Promise<void> {
  const views = context.viewsOf(state, observation.legs);
  const preparer = new Preparer(context.scheme, state, views, context.now);
  for (const [name, intent] of intents) {
    try {
      prepared.set(name, { result: await preparer.prepare(intent) });
    } catch (cause) {
      prepared.set(name, { problem: asProblem(cause) });
    }
  }
}

/** A revision is stored before its message is posted, so that no number is used twice. */
export function prepareMessages(context: SwapContext, { state }: Decision): void {
  if (state.restored) return;
  for (const view of context.viewsOf(state))
    if (!context.state.legs[view.index]?.outcome) context.messengerOf(view).revise(view.leg);
}

class Preparer {
  readonly #began: number;

  constructor(
    private readonly scheme: AdaptorScheme,
    private readonly state: SwapState,
    private readonly views: readonly View[],
    private readonly now: () => number,
  ) {
    this.#began = now();
  }

  prepare(intent: Intent): Promise<Results[Intent['kind']]> {
    if (intent.kind === 'first-claims') return this.#firstClaims(intent.revealed, intent.claims);
    if (intent.kind === 'pre-sign') return this.#preSign(intent.deposits);
    if (intent.kind === 'new-round') {
      const legs = intent.legs.map((k) => this.#view(k).leg);
      return this.scheme.newRound(intent.number, legs);
    }
    const view = this.#view(intent.leg);
    switch (intent.kind) {
      case 'required-payment': {
        const { side, step } = intent;
        const chain = view.terms.chains[side];
        return chain.requiredPayment(view.escrow(side), step, view.deposits(side) ?? []);
      }
      case 'check-round':
        return this.scheme.checkRound(view.leg, intent.round);
      case 'verify': {
        const digest = digestOf(view, 'theirs', intent.deposit);
        return this.scheme.verify(view.leg, digest, intent.preSignature, this.state.witness);
      }
      case 'transaction':
        return this.#sign(view, intent.side, intent.purpose, intent.secondsLeft);
    }
  }

  #view(index: number): View {
    return this.views[index] as View;
  }

  async #preSign(deposits: readonly { leg: number; deposit: Deposit }[]): Promise<string[]> {
    const preSignatures = [];
    for (const { leg, deposit } of deposits) {
      const view = this.#view(leg);
      preSignatures.push(await this.scheme.preSign(view.leg, digestOf(view, 'own', deposit)));
    }
    return preSignatures;
  }

  /** Gives a claim for each leg, or throws. */
  async #firstClaims(revealed: Revealed, claims: readonly FirstClaim[]): Promise<Transaction[]> {
    await expectAffordable(claims.map(({ leg }) => this.#view(leg).terms));
    const transactions = [];
    for (const { leg, deposit, secondsLeft } of claims) {
      const [view, purpose] = [this.#view(leg), { kind: 'claim', deposit, revealed } as const];
      const transaction = await this.#sign(view, 'theirs', purpose, secondsLeft, true);
      if (!transaction) throw unprepared(view.terms);
      transactions.push(transaction);
    }
    return transactions;
  }

  /** Signs what should be pending. */
  async #sign(
    view: View,
    side: Side,
    purpose: Purpose,
    secondsLeft: number,
    isFirstClaim = false,
  ): Promise<Transaction | undefined> {
    const [escrow, transfer] = [view.escrow(side), await this.#transfer(view, side, purpose)];
    // A claim cannot wait for a back end that gives no tip.
    const tip = view.seen.tips[side] ?? { ticks: escrow.since, stale: true };
    const previous = view.leg.transactions[transactionName(side, purpose)];
    const elapsed = (this.now() - this.#began) / 1000;
    return view.terms.chains[side]
      .prepare(escrow, transfer, {
        tip,
        secondsLeft: secondsLeft - elapsed,
        previous,
        isFirstClaim,
      })
      .catch((cause: unknown) => {
        throw isFirstClaim ? unprepared(view.terms, cause) : cause;
      });
  }

  async #transfer(view: View, side: Side, purpose: Purpose): Promise<Transfer> {
    const { keys, chains } = view.terms;
    const [accountKey, claimerKey] = [keys.account.secretKey, keys.claimer.secretKey];
    const to = payeeOn(this.state, chains[side].id);
    if (purpose.kind === 'lock' || purpose.kind === 'advance') return { ...purpose, accountKey };
    if (purpose.kind === 'sweep')
      return { kind: 'sweep', key: side === 'own' ? accountKey : claimerKey, to };
    if (purpose.kind === 'refund')
      return { ...purpose, funderKey: keys.funder.secretKey, accountKey, to };
    const { deposit, revealed } = purpose;
    const signed = await this.scheme.adapt(view.leg, digestOf(view, side, deposit), revealed);
    return { kind: 'claim', deposit, claimerKey, to, ...signed };
  }
}

function digestOf(view: View, side: Side, deposit: Deposit): Uint8Array {
  return view.terms.chains[side].digest(view.escrow(side), deposit);
}

function unprepared({ chains }: Terms, cause?: unknown): Error {
  const message = `A claim on ${chains.theirs.id} could not be prepared. None is sent until all can be.`;
  return failure(cause instanceof Error ? `${message} ${cause.message}` : message, cause);
}

/** A claim that cannot pay its way would give y away and get nothing for it. */
async function expectAffordable(terms: readonly Terms[]): Promise<void> {
  for (const chain of new Set(terms.map(({ chains }) => chains.theirs))) {
    const least = (await chain.minimum()) / FEE_RISE;
    const isEaten = ({ chains, coins: { theirs } }: Terms): boolean =>
      chains.theirs === chain && !theirs.token && theirs.amount < least;
    if (terms.some(isEaten))
      throw unsafe(
        `Fees on ${chain.id} would eat the claim. The swap waits for them to fall, or else is refunded.`,
      );
  }
}

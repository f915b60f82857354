// All that leaves the process: payments, broadcasts and messages.

import pLimit from 'p-limit';

import type { Transaction } from '../chains/driver.js';
import { reporting } from '../common/errors.js';
import { hasSigned, isPublished } from '../protocol/state.js';
import type { Terms } from '../protocol/terms.js';
import type { SwapContext } from './context.js';
import { isInTime, isSecretOut } from './decide/reveal.js';
import type { Actions, Broadcast, Decision } from './model/decision.js';
import { waitsOf } from './model/wait.js';
import { LEGS_AT_ONCE, rotated } from './polling.js';

/** For a decision that is committed. */
export async function act(context: SwapContext, decision: Decision): Promise<void> {
  const { state, actions, observation } = decision;
  // At once, since no later pass or restart asks for these payments again.
  for (const [k, { payments }] of actions.entries()) context.payer.pay(k, payments);
  for (const k of observation.order) {
    if (context.isStopped) return;
    const own = actions[k] as Actions;
    if (own.problems.length === 0) context.payer.noteArrivals(k, own.payments);
    for (const each of own.broadcasts) await reporting(own, () => broadcast(context, k, each));
    const view = context.viewOf(k);
    const { leg } = view;
    // If the process has slept since it released a pre-signature, the next pass gives the leg up first.
    const isOffering = hasSigned(leg) && leg.dropped === undefined && !leg.revealed;
    const isPastReveal = isOffering && view.until('reveal') <= 0;
    if (!state.restored && !leg.reopened && !isPastReveal)
      await context.messengerOf(view).send(leg);
    own.problems.push(...context.payer.faults(k, own.payments));
  }
  if (state.role === 'chooser' && state.legs.length > 1) await tellProgress(context);
}

async function tellProgress(context: SwapContext): Promise<void> {
  const views = context.viewsOf();
  const waits = waitsOf(context.state, views);
  for (const view of views) {
    const wait = waits[view.index];
    // A back end that comes and goes must not cause a post each time.
    if (wait && wait !== 'chains')
      await context.messengerOf(view).sendProgress(view.leg, wait === 'other-legs');
  }
}

/**
 * A full disk must not cost a deadline. A refund depends on nothing unstored, and nor does a
 * claim with a y that we had stored or have seen on a chain.
 */
export async function actUncommitted(context: SwapContext, decision: Decision): Promise<void> {
  const { state, actions, observation, hadWitness } = decision;
  for (const [k, own] of actions.entries())
    for (const each of own.broadcasts)
      if (!context.isStopped && (each.kind === 'refund' || (each.kind === 'claim' && hadWitness)))
        await reporting(own, () => broadcast(context, k, each, state, observation.legs));
}

/**
 * Once y is out, sends the claims that may not be, before reads can use up what a back end allows.
 * Gives those that were taken. The rest of the pass tries the others again, and reports faults.
 */
export async function resendClaims(context: SwapContext): Promise<Set<string>> {
  const resent = new Set<string>();
  if (!isPublished(context.state)) return resent;
  const isAccepted = ({ id }: Transaction): boolean => context.accepted.has(id);
  const open = context.viewsOf().filter(({ leg }) => leg.outcome === undefined);
  const claims = rotated(open, context.turn).flatMap(({ index, storedClaim, seen }) => {
    if (!storedClaim) return [];
    const wasTried = context.actions[index]?.broadcasts.some(({ kind }) => kind === 'claim');
    const hasFailed = wasTried && !isAccepted(storedClaim);
    return hasFailed || !seen.deposits.theirs ? [{ index, transaction: storedClaim }] : [];
  });
  claims.sort((a, b) => Number(isAccepted(a.transaction)) - Number(isAccepted(b.transaction)));
  await pLimit(LEGS_AT_ONCE).map(claims, async ({ index, transaction }) => {
    if (context.isStopped) return;
    await broadcast(context, index, { side: 'theirs', kind: 'claim', transaction }).then(
      () => resent.add(transaction.id),
      () => undefined,
    );
  });
  return resent;
}

/** A claim that may be the one to reveal y is checked against the clock at the last moment. */
async function broadcast(
  context: SwapContext,
  index: number,
  { side, kind, transaction }: Broadcast,
  state = context.state,
  seen = context.seen,
): Promise<void> {
  if (kind === 'claim') {
    const views = context.viewsOf(state, seen);
    if (!isSecretOut(state, views, context.hasSentClaim) && !isInTime(views)) return;
  }
  await (context.terms[index] as Terms).chains[side].broadcast(transaction);
  context.accepted.add(transaction.id);
  context.hasSentClaim ||= kind === 'claim';
}

import { act, actUncommitted, resendClaims } from './act.js';
import { commit } from './commit.js';
import type { SwapContext } from './context.js';
import { decide } from './decide/decide.js';
import type { Decision, Prepared } from './model/decision.js';
import { observe, observeBackups } from './observe.js';
import { turnsToAdvance } from './polling.js';
import { prepare, prepareMessages } from './prepare.js';

/** Takes a swap as far as it can go for now: observe, decide, prepare, commit, act. */
export async function pass(context: SwapContext): Promise<void> {
  const observation = await observe(context, await resendClaims(context));
  context.turn += turnsToAdvance(observation);

  // A decision may need a signature or a fee first, and is then made again with the result.
  const prepared = new Map<string, Prepared>();
  const decideNow = (): Decision => {
    observeBackups(context, observation);
    return decide(context.state, context.terms, observation, prepared, context.now());
  };
  let decision = decideNow();
  while (decision.intents.size > 0) {
    await prepare(context, decision, prepared);
    decision = decideNow();
  }
  prepareMessages(context, decision);

  if (context.isStopped) return;
  try {
    await commit(context, decision.state);
  } catch (error) {
    await actUncommitted(context, decision);
    throw error;
  }
  context.remember(decision);
  await act(context, decision);
}

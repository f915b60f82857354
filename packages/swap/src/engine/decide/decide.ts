import type { ChainRules } from '../../chains/driver.js';
import { roundOf, storedWitness, type Revealed, type SwapState } from '../../protocol/state.js';
import type { Terms } from '../../protocol/terms.js';
import type { Decision, Prepared } from '../model/decision.js';
import type { Observation } from '../model/observation.js';
import { advanceChooser } from './chooser.js';
import { advanceCounterparty } from './counterparty.js';
import { SwapDraft, type LegDraft } from './draft.js';
import { isSecretOut, resumeClaims } from './reveal.js';
import { settle } from './settle.js';

/**
 * Gives the swap's next state and what to do for each leg. It reads nothing but its arguments, and
 * changes none. If it gives intents, prepare them and call it again with the same `stored`.
 */
export function decide(
  stored: SwapState,
  terms: readonly Terms<ChainRules>[],
  observation: Observation,
  prepared: ReadonlyMap<string, Prepared>,
  now: number,
): Decision {
  const draft = new SwapDraft(stored, terms, observation, prepared, now);
  const { state, legs, intents } = draft;
  learnWitness(state, observation.shown);
  if (observation.hasSentClaim) state.sent = true;
  if (observation.isFileOutdated) delete state.recoverySaved;
  const isOut = isSecretOut(state, legs, observation.hasSentClaim);
  const hadWitness = legs.some(({ leg }) => leg.revealed);

  const open = observation.order.map((k) => legs[k] as LegDraft);
  const first = open.find(({ leg }) => !leg.reopened);
  first?.attempt(() => {
    if (hadWitness && !isOut) resumeClaims(draft);
    else if (state.restored) return;
    else if (state.role === 'chooser') advanceChooser(draft);
    else advanceCounterparty(draft, first);
  });
  if (!draft.isWaiting) for (const each of open) settle(state, each, isOut);
  const actions = legs.map((each) => ({ ...each.actions, dropped: each.leg.dropped }));
  return { intents, observation, state, actions, hadWitness };
}

/** Passes y to every leg that can use it. */
function learnWitness(swap: SwapState, shown: Revealed | undefined): void {
  if (shown) swap.published = true;
  const known = shown ?? storedWitness(swap);
  for (const leg of swap.legs)
    if (known && roundOf(leg, known)?.preSignatures.theirs) leg.revealed ??= known;
}

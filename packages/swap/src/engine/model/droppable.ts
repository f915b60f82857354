import { MAX_ROUNDS, type SwapState } from '../../protocol/state.js';

/** Why a batch cannot go on without this leg, if it cannot. `advanceChooser` replaces y where it must. */
export function whyNotDroppable(swap: SwapState, index: number): string | undefined {
  const { role, legs, restored } = swap;
  const leg = legs[index];
  if (!Number.isInteger(index) || !leg) return `leg must be from 0 to ${legs.length - 1}.`;
  if (role !== 'chooser' || restored) return 'Only the wallet that made a batch can drop a leg.';
  if (legs.some(({ revealed }) => revealed))
    return 'The secret may be out, so every leg that has signed must be claimed.';
  const live = legs.filter(({ dropped, outcome }) => dropped === undefined && !outcome);
  if (!live.includes(leg)) return 'That leg has been given up already.';
  if (live.length === 1) return 'No other leg is left to go on. Cancel the swap instead.';
  const round = leg.rounds.at(-1);
  if (round?.preSignatures.own && round.number >= MAX_ROUNDS)
    return 'The batch has used its last secret, so the other legs could not sign again.';
  return undefined;
}

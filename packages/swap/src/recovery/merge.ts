// Joins two copies of one swap, whether they come from a wallet, a backup or a recovery file.

import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import { derive, listKeys } from '../protocol/keys.js';
import { isAhead, type Leg, type SwapState } from '../protocol/state.js';
import { withPayeesOf } from './payees.js';

/** Whether a copy of a swap has come further than `state` in any leg. */
export function isNewer(copy: SwapState, state: SwapState): boolean {
  return state.legs.some((leg, k) => {
    const other = copy.legs[k] as Leg;
    return isLater(other, leg) || (other.revealed !== undefined && leg.revealed === undefined);
  });
}

/** The later version of each leg, to be watched anew. */
export function mergeCopy(state: SwapState, copy: SwapState): SwapState {
  const legs = state.legs.map((leg, k): Leg => {
    const other = copy.legs[k] as Leg;
    const revealed = leg.revealed ?? other.revealed;
    return {
      ...(isLater(other, leg) ? other : leg),
      ...(revealed && { revealed }),
      asked: [...new Set([...leg.asked, ...other.asked])],
      outcome: undefined,
      reopened: undefined,
    };
  });
  const [sent, published] = [state.sent ?? copy.sent, state.published ?? copy.published];
  return {
    ...withPayeesOf(state, copy),
    ...(sent && { sent }),
    ...(published && { published }),
    witness: undefined,
    restored: true,
    legs,
  };
}

/**
 * A store that was rolled back can fix other terms than the first time, and either escrow may hold
 * coins. A copy that disagrees with `state` thus gets an id of its own, and both are watched.
 */
export function separated(copy: SwapState, state: SwapState | undefined): SwapState {
  const termsOf = ({ locks, peerKeys }: Leg): string | undefined =>
    locks &&
    JSON.stringify([locks.own.locktime, locks.theirs.locktime, peerKeys && listKeys(peerKeys)]);
  const agrees = (leg: Leg, k: number): boolean => {
    const [own, other] = [termsOf(leg), termsOf(copy.legs[k] as Leg)];
    return !own || !other || own === other;
  };
  const isSame = state?.seed === copy.seed && state.legs.length === copy.legs.length;
  if (!state || (isSame && state.legs.every(agrees))) return copy;
  return {
    ...copy,
    id: toHex(derive(fromHex(copy.seed), `id/${copy.legs.map(termsOf).join()}`, 8)),
  };
}

function isLater(other: Leg, leg: Leg): boolean {
  return Boolean(other.locks) === Boolean(leg.locks) ? isAhead(other, leg) : !leg.locks;
}

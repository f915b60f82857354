// The payout addresses that a user names after a swap began. The last one wins in every copy,
// since the key of an earlier one may be lost.

import type { SwapState } from '../protocol/state.js';

type Entry = [chain: string, payee: NonNullable<SwapState['redirected']>[string]];

export function hasLaterPayee(copy: SwapState, state: SwapState): boolean {
  return laterPayees(copy, state).length > 0;
}

export function withPayeesOf(state: SwapState, copy: SwapState): SwapState {
  return withEntries(state, laterPayees(copy, state));
}

/** These outrank all that the swap knows, even if another device's clock was ahead. */
export function withPayees(state: SwapState, payees: Record<string, string>): SwapState {
  const named = (chain: string): number => Math.max(Date.now(), namedAt(state, chain) + 1);
  return withEntries(
    state,
    Object.entries(payees).map(([chain, address]) => [chain, { address, named: named(chain) }]),
  );
}

function laterPayees({ redirected = {} }: SwapState, state: SwapState): Entry[] {
  return Object.entries(redirected).filter(([chain, { named }]) => named > namedAt(state, chain));
}

function namedAt({ redirected }: SwapState, chain: string): number {
  return redirected?.[chain]?.named ?? 0;
}

function withEntries(state: SwapState, entries: Entry[]): SwapState {
  if (entries.length === 0) return state;
  return { ...state, redirected: { ...state.redirected, ...Object.fromEntries(entries) } };
}

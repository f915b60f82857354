import { QuorateError } from '../runtime/errors.js';
import type { Vault } from '../vault/vault.js';
import { expectState } from './state.js';
import { mayRepeat, NO_TICKETS, withCounter, type Offer } from './tickets.js';

/** Stores a counter as used, for good, before any proof with it exists. */
export async function takeCounter(
  vault: Vault,
  offer: Offer,
  { allowRepeat, signal }: { allowRepeat: boolean; signal: AbortSignal | undefined },
): Promise<number> {
  let counter = NaN;
  await vault.update((contents) => {
    const state = expectState(contents);
    let { tickets = NO_TICKETS } = state;
    if (mayRepeat(tickets, offer) && !allowRepeat) {
      const message =
        "A backup was imported in this ticket's window, so it may repeat one that another copy spent, and link two visits. Warn the user, and pass allowRepeat.";
      throw new QuorateError('no-ticket', message);
    }
    [tickets, counter] = withCounter(tickets, offer);
    return { ...state, tickets };
  }, signal);
  return counter;
}

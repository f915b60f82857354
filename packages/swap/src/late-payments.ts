// Looks for coins that were paid to a swap after it had ended.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, Stake } from './chain.js';
import type { Runner } from './engine/runner.js';
import { escrowsOf, type Terms } from './engine/terms.js';
import { hasEnded, type Leg } from './state.js';

/** What a round may cost each chain's back end, however many swaps have ended. */
const LOOKS = { first: 8, later: 2 };
/** A leg is left alone for at least so many rounds. */
const ROUNDS_OF_REST = 4;
const DAY = 86_400_000;

/** One side of a leg that has ended. */
interface Place {
  runner: Runner;
  index: number;
  chain: Chain;
  stake: Stake;
}

export class LatePayments {
  readonly #lastLooks = new Map<string, { round: number; time: number }>();
  #round = 0;

  /** Looks at the legs that have waited longest for their age, so a young swap comes up most often. */
  async search(runners: readonly Runner[]): Promise<void> {
    const looks = this.#round++ === 0 ? LOOKS.first : LOOKS.later;
    const due = runners
      .flatMap(placesOf)
      .map((place) => ({ place, urgency: this.#urgency(place) }))
      .filter(({ urgency }) => urgency >= 0)
      .sort((a, b) => b.urgency - a.urgency)
      .map(({ place }) => place);
    await Promise.allSettled(
      byChain(due).map(([chain, places]) => {
        const chosen = places.slice(0, looks * chain.stakesPerLook);
        for (const place of chosen)
          this.#lastLooks.set(nameOf(place), { round: this.#round, time: Date.now() });
        return lookAt(chain, chosen);
      }),
    );
  }

  /** Chance orders those that were never looked at, so that short visits in time cover them all. */
  #urgency(place: Place): number {
    const last = this.#lastLooks.get(nameOf(place));
    if (last && this.#round < last.round + ROUNDS_OF_REST) return -1;
    const waited = last ? Math.abs(Date.now() - last.time) : DAY * (1 + Math.random());
    return waited / Math.max(1, Date.now() - place.runner.state.created);
  }
}

/** Looks at every ended leg of a swap now, and reopens those that have coins. */
export async function reopenIfPaid(runner: Runner): Promise<void> {
  const look = async ([chain, places]: [Chain, Place[]]): Promise<void> => {
    if ((await chain.tip()).stale) {
      const message = `The back end of ${chain.id} is lagging, and may not show a late payment.`;
      throw new QuorateError('chain-failed', message);
    }
    await lookAt(chain, places);
  };
  await Promise.all(byChain(placesOf(runner)).map(look));
}

async function lookAt(chain: Chain, places: readonly Place[]): Promise<void> {
  const found = await chain.holdsCoins(places.map(({ stake }) => stake));
  for (const { runner, index } of places.filter((_, k) => found[k])) {
    await runner.change(({ legs }) => {
      const leg = legs[index] as Leg;
      if (leg.outcome) leg.reopened = true;
    });
  }
}

function placesOf(runner: Runner): Place[] {
  return runner.state.legs.flatMap((leg, index) => {
    const terms = runner.terms[index] as Terms;
    const escrows = hasEnded(leg) && escrowsOf(terms, leg);
    if (!escrows) return [];
    const except = leg.outcome === 'swapped' ? leg.deposits.own : undefined;
    const own = { escrow: escrows.own, holder: 'funder', except } as const;
    const theirs = { escrow: escrows.theirs, holder: 'claimer', except: undefined } as const;
    return [
      { runner, index, chain: terms.chains.own, stake: own },
      { runner, index, chain: terms.chains.theirs, stake: theirs },
    ];
  });
}

function nameOf({ runner, index, stake }: Place): string {
  return `${runner.state.id} ${index} ${stake.holder}`;
}

function byChain(places: readonly Place[]): [Chain, Place[]][] {
  const chains = new Set(places.map(({ chain }) => chain));
  return [...chains].map((chain) => [chain, places.filter((place) => place.chain === chain)]);
}

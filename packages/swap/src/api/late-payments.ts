// Looks for coins that were paid to a swap after it had ended.

import type { BalanceQuery, Chain, Escrow } from '../chains/driver.js';
import { failure } from '../common/errors.js';
import type { Runner } from '../engine/runner.js';
import { hasEnded, SIDES, type Leg, type Side } from '../protocol/state.js';
import { escrowsOf, type Terms } from '../protocol/terms.js';

/** What a search may cost each chain's back end, however many swaps have ended. */
const REQUESTS = { first: 8, later: 2 };
/** A leg is left alone for at least so many searches. */
const SKIPPED_SEARCHES = 4;
const DAY = 86_400_000;

/** One side of a leg that has ended. */
interface Target {
  runner: Runner;
  index: number;
  chain: Chain;
  side: Side;
}

export class LatePayments {
  readonly #lastChecks = new Map<string, { search: number; time: number }>();
  #searches = 0;

  constructor(private readonly now: () => number) {}

  /** Looks at the legs that have waited longest for their age, so a young swap comes up most often. */
  async search(runners: readonly Runner[]): Promise<void> {
    const requests = this.#searches++ === 0 ? REQUESTS.first : REQUESTS.later;
    const waiting = runners
      .flatMap(targetsOf)
      .map((target) => ({ target, urgency: this.#urgency(target) }))
      .filter(({ urgency }) => urgency >= 0)
      .sort((a, b) => b.urgency - a.urgency)
      .map(({ target }) => target);
    await Promise.allSettled(
      byChain(waiting).map(([chain, targets]) => {
        const chosen = targets.slice(0, requests * chain.queriesPerRequest);
        for (const target of chosen)
          this.#lastChecks.set(nameOf(target), { search: this.#searches, time: this.now() });
        return check(chain, chosen);
      }),
    );
  }

  /** Chance orders those that were never looked at, so that short visits in time cover them all. */
  #urgency(target: Target): number {
    const last = this.#lastChecks.get(nameOf(target));
    if (last && this.#searches < last.search + SKIPPED_SEARCHES) return -1;
    const waited = last ? Math.abs(this.now() - last.time) : DAY * (1 + Math.random());
    return waited / Math.max(1, this.now() - target.runner.state.created);
  }
}

/** Looks at every ended leg of a swap now, and reopens those that have coins. */
export async function reopenIfPaid(runner: Runner, proceed: () => void): Promise<void> {
  const look = async ([chain, targets]: [Chain, Target[]]): Promise<void> => {
    if ((await chain.tip()).stale) {
      const message = `The back end of ${chain.id} is lagging, and may not show a late payment.`;
      throw failure(message);
    }
    await check(chain, targets, proceed);
  };
  await Promise.all(byChain(targetsOf(runner)).map(look));
}

async function check(
  chain: Chain,
  targets: readonly Target[],
  proceed?: () => void,
): Promise<void> {
  const found = await chain.holdsCoins(targets.map(queryOf));
  for (const { runner, index } of targets.filter((_, k) => found[k])) {
    proceed?.();
    await runner.change(({ legs }) => {
      const leg = legs[index] as Leg;
      if (leg.outcome) leg.reopened = true;
    });
  }
}

function targetsOf(runner: Runner): Target[] {
  return runner.state.legs.flatMap((leg, index) => {
    if (!hasEnded(leg) || !leg.peerKeys || !leg.locks) return [];
    const { chains } = runner.terms[index] as Terms;
    return SIDES.map((side) => ({ runner, index, side, chain: chains[side] }));
  });
}

/** Only for the targets that are asked after, since it derives keys. */
function queryOf({ runner, index, side }: Target): BalanceQuery {
  const leg = runner.state.legs[index] as Leg;
  const escrow = escrowsOf(runner.terms[index] as Terms, leg)?.[side] as Escrow;
  if (side === 'theirs') return { escrow, holder: 'claimer', except: undefined };
  return {
    escrow,
    holder: 'funder',
    except: leg.outcome === 'swapped' ? leg.deposits.own : undefined,
  };
}

function nameOf({ runner, index, side }: Target): string {
  return `${runner.state.id} ${index} ${side}`;
}

function byChain(targets: readonly Target[]): [Chain, Target[]][] {
  const chains = new Set(targets.map(({ chain }) => chain));
  return [...chains].map((chain) => [chain, targets.filter((target) => target.chain === chain)]);
}

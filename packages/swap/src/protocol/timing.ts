// The time locks of a swap, and the rules that keep them safe. All spans are in seconds.

import { expectOptions } from '@quorate/sdk/internal/runtime';

import type { ChainRules } from '../chains/driver.js';
import { invalid, unsafe } from '../common/errors.js';

const HOUR = 3600;
const MAX_SPAN = 14 * 24 * HOUR;
/** The chooser leaves this much more than the agreed gap, since the chains drift until all is signed. */
const GAP_RESERVE = 1.5;
/** The counterparty's lock must leave time to fund both escrows before the margin begins. */
const LOCK_IN_MARGINS = 2.5;

/** The time locks of a swap, in seconds. */
export interface Timing {
  /** Until the counterparty's refund: 24 hours unless given. */
  lock: number;
  /** The least from there to the chooser's refund, and so the longest that a counterparty may be away: 12 hours. */
  gap: number;
  /** The chooser claims only while this much of `lock` is left: 6 hours. */
  margin: number;
}

const DEFAULTS: Timing = { lock: 24 * HOUR, gap: 12 * HOUR, margin: 6 * HOUR };

export function expectSeconds(value: unknown, name: string): number {
  if (typeof value === 'number' && Number.isInteger(value) && value > 0 && value <= MAX_SPAN)
    return value;
  throw invalid(`${name} must be a whole number of seconds, at most 14 days.`);
}

export function expectTiming(timing: Partial<Timing> = {}): Timing {
  expectOptions(timing, 'timing', Object.keys(DEFAULTS));
  const seconds = (name: keyof Timing): number =>
    timing[name] === undefined ? DEFAULTS[name] : expectSeconds(timing[name], `timing.${name}`);
  return { lock: seconds('lock'), gap: seconds('gap'), margin: seconds('margin') };
}

/** The least and the most time that so many ticks may take. */
export function soonest({ pace }: ChainRules, ticks: number): number {
  return (ticks * pace.tick) / pace.drift;
}

export function latest({ pace }: ChainRules, ticks: number): number {
  return ticks * pace.tick * pace.drift;
}

/** How many ticks each escrow is locked for. `early` is the counterparty's chain. */
export function lockTicks(
  { lock, gap }: Timing,
  early: ChainRules,
  late: ChainRules,
): { early: number; late: number } {
  const ticks = Math.ceil(lock / early.pace.tick);
  return {
    early: ticks,
    late: Math.ceil((latest(early, ticks) + gap * GAP_RESERVE) / soonest(late, 1)),
  };
}

/** Refuses times in which a claim could not become final on these chains. */
export function checkTiming(timing: Timing, early: ChainRules, late: ChainRules): void {
  const finality = Math.max(
    ...[early, late].map(({ confirmations, pace }) =>
      Math.max(confirmations * pace.block * pace.drift, pace.finality ?? 0),
    ),
  );
  const least: Timing = {
    margin: Math.ceil(2 * finality),
    gap: 2 * timing.margin,
    lock: Math.ceil(LOCK_IN_MARGINS * timing.margin * early.pace.drift),
  };
  for (const name of ['margin', 'gap', 'lock'] as const) {
    if (timing[name] >= least[name]) continue;
    throw unsafe(
      `A ${name} of ${timing[name]} s is unsafe between ${early.id} and ${late.id}. It must be at least ${least[name]} s.`,
    );
  }
}

/** How much of the counterparty's lock must be left for each step. */
export function schedule(
  { lock, margin }: Timing,
  early: ChainRules,
): Record<'chooserPays' | 'counterpartyPays' | 'funded' | 'reveal', number> {
  const window = lock / early.pace.drift - margin;
  return {
    chooserPays: margin + 0.75 * window,
    counterpartyPays: margin + 0.45 * window,
    funded: margin + 0.15 * window,
    reveal: margin,
  };
}

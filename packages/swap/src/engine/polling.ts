// How a batch shares a back end that limits its requests.

import { SIDES } from '../protocol/state.js';
import type { LegView } from './model/leg-view.js';
import type { Observation } from './model/observation.js';

/** How many legs ask their back ends at once. */
export const LEGS_AT_ONCE = 8;
/** Milliseconds from a change until the next pass, so that a batch takes few passes. */
export const WAKE_DELAY = 50;
const LEGS_PER_INTERVAL = 4;
/** In milliseconds. */
const LONGEST_DELAY = 600_000;
const POLLS_PER_MARGIN = 20;

/** Milliseconds until the next pass. It grows with the open legs, unless one has a spend to see to. */
export function pollDelay(interval: number, open: readonly LegView[], isSending: boolean): number {
  const isUrgent = ({ leg, hasReceived, isLockOpen }: LegView): boolean =>
    isLockOpen || (leg.revealed !== undefined && !hasReceived && !leg.reopened);
  if (isSending || open.some(isUrgent)) return interval;
  const scaled = interval * Math.ceil(open.length / LEGS_PER_INTERVAL);
  const bounds = open.map(({ terms }) => (1000 * terms.offer.timing.margin) / POLLS_PER_MARGIN);
  return Math.max(interval, Math.min(scaled, LONGEST_DELAY, ...bounds));
}

/** A back end that answers only so many requests must not leave out the same legs every time. */
export function turnsToAdvance({ legs, order }: Observation): number {
  const read = order.filter((k) => SIDES.every((side) => legs[k]?.deposits[side]));
  return read.length % order.length || 1;
}

export function rotated<T>(items: readonly T[], turn: number): T[] {
  const start = turn % items.length;
  return [...items.slice(start), ...items.slice(0, start)];
}

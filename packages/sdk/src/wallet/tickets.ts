// The counters of the tickets that a wallet has spent. One that is used twice links the two visits.

import type { RequestedTicket } from '../credential/query.js';
import { MAX_TICKETS } from '../generated/types.js';
import { expectOptions, isUint32 } from '../runtime/bytes.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';

/** Seconds after a window for which its counters are kept. A wallet answers no request nearly so old. */
const RETENTION = 86_400;
/** Seconds by which a verifier's clock may be ahead, so that its window can be open early. */
const EARLY = 600;
const MAX_WINDOWS_PER_ORIGIN = 256;

export interface Tickets {
  /** By the point that Rust hashes from the committee, the origin and the terms, in hex. */
  windows: Record<string, { origin: string; until: number; used: number[] }>;
  /** The latest end of a window that has been forgotten, in Unix seconds. */
  forgotten: number;
  /** When a backup was last imported, in Unix seconds. */
  imported: number;
}

/** One of several devices that use copies of one wallet. Each then spends only its own tickets. */
export interface Device {
  /** From 1, and another on each device. */
  number: number;
  of: number;
}

/** A request's ticket, as one device sees it. */
export interface Offer extends RequestedTicket {
  base: string;
  origin: string;
  device: Device;
}

export const NO_TICKETS: Tickets = { windows: {}, forgotten: 0, imported: 0 };

export function expectDevice(device: Device = { number: 1, of: 1 }): Device {
  const { number, of } = expectOptions(device, 'device', ['number', 'of']);
  if (isUint32(number) && isUint32(of) && number >= 1 && number <= of) return { number, of };
  throw invalid("device must be this device's number and their count, as in { number: 1, of: 2 }.");
}

/** Never empty. */
export function unused({ windows, forgotten }: Tickets, offer: Offer): number[] {
  const { base, limit, until, device } = offer;
  if (until <= forgotten)
    throw new QuorateError('expired', "The ticket's window has ended. Check this device's clock.");
  const used = new Set(windows[base]?.used);
  const all = Array.from({ length: limit }, (_, counter) => counter);
  const left = all.filter(
    (counter) => counter % device.of === device.number - 1 && !used.has(counter),
  );
  if (left.length > 0) return left;
  const whose = device.of > 1 ? "this device's share of the" : 'all';
  const end = new Date(until * 1000).toISOString();
  throw new QuorateError(
    'no-ticket',
    `The wallet has spent ${whose} ${limit} tickets that last until ${end}.`,
  );
}

/** Whether another copy of the wallet may have spent tickets that this one takes for unused. */
export function mayRepeat({ imported }: Tickets, { from }: Offer): boolean {
  return imported > 0 && from <= imported + EARLY;
}

/** Takes a counter at random, so that two copies of a wallet do not take the same in turn. */
export function withCounter(tickets: Tickets, offer: Offer): [Tickets, number] {
  const { base, origin, until } = offer;
  const left = unused(tickets, offer);
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  const counter = left[random % left.length] as number;
  const isOld = (end: number): boolean => end + RETENTION < Date.now() / 1000;
  const all = Object.entries(tickets.windows);
  const kept = all.filter(([, each]) => !isOld(each.until));
  const others = kept.filter(([key, each]) => key !== base && each.origin === origin);
  if (others.length >= MAX_WINDOWS_PER_ORIGIN)
    throw overLimit(
      `A wallet keeps tickets of at most ${MAX_WINDOWS_PER_ORIGIN} scopes and windows for one site.`,
    );
  const forgotten = all.reduce(
    (latest, [, each]) => (isOld(each.until) ? Math.max(latest, each.until) : latest),
    tickets.forgotten,
  );
  const used = [...(tickets.windows[base]?.used ?? []), counter];
  const windows = { ...Object.fromEntries(kept), [base]: { origin, until, used } };
  return [{ ...tickets, windows, forgotten }, counter];
}

export function mergeTickets(own = NO_TICKETS, backup = NO_TICKETS): Tickets {
  const windows = { ...own.windows };
  for (const [base, each] of Object.entries(backup.windows))
    windows[base] = { ...each, used: [...new Set([...each.used, ...(windows[base]?.used ?? [])])] };
  const forgotten = Math.max(own.forgotten, backup.forgotten);
  return { windows, forgotten, imported: Math.max(own.imported, Math.ceil(Date.now() / 1000)) };
}

/** For a backup, which anyone can write. */
export function isTickets({ windows, forgotten }: Tickets): boolean {
  const isWindow = ([base, { until, used }]: [string, Tickets['windows'][string]]): boolean =>
    /^[\da-f]+$/.test(base) &&
    Number.isSafeInteger(until) &&
    used.length <= MAX_TICKETS &&
    used.every(isUint32);
  return Number.isSafeInteger(forgotten) && Object.entries(windows).every(isWindow);
}

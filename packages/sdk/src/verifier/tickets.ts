// A verifier's side of tickets: their terms, and the tags that have been spent.

import {
  isScope,
  MAX_LIFETIME,
  MAX_SCOPE_LENGTH,
  TICKET_FIELDS,
  type RequestedTicket,
} from '../credential/query.js';
import { MAX_TICKET_WINDOW, MAX_TICKETS } from '../generated/types.js';
import { expectOptions } from '../runtime/bytes.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';
import type { RequestStore } from './request-store.js';

/** Seconds after a window for which its tags are kept: far more than requests last or clocks differ. */
const RETENTION = 86_400;

/** Lets each holder pass `limit` times from `from` to just before `until`, and links none of those times. */
export interface TicketOptions {
  /** What the tickets are for. The holder sees it, and each scope has tickets of its own. */
  scope: string;
  /** From 1 to 1,024. */
  limit: number;
  /** The same in every request of the window, such as the start of the month. */
  from: Date;
  until: Date;
}

export function expectTicket(options: TicketOptions, now: number): RequestedTicket {
  const { scope, limit, ...window } = expectOptions(options, 'ticket', TICKET_FIELDS);
  if (!isScope(scope))
    throw invalid(`ticket.scope must be a string of at most ${MAX_SCOPE_LENGTH} characters.`);
  const range = `ticket.limit must be a whole number from 1 to ${MAX_TICKETS}.`;
  if (!Number.isInteger(limit) || limit < 1) throw invalid(range);
  if (limit > MAX_TICKETS) throw overLimit(range);
  const [from, until] = [secondsOf(window.from, 'from'), secondsOf(window.until, 'until')];
  if (!(from <= now && now < until))
    throw invalid('The present time must be in the window from ticket.from to ticket.until.');
  if (until - from > MAX_TICKET_WINDOW)
    throw overLimit(`A ticket's window lasts at most ${MAX_TICKET_WINDOW / 86_400} days.`);
  return { scope: scope.normalize('NFC'), limit, from, until };
}

function secondsOf(date: Date | undefined, name: string): number {
  const seconds = Math.floor((date?.getTime?.() ?? NaN) / 1000);
  if (seconds >= 0) return seconds;
  throw invalid(`ticket.${name} must be a Date.`);
}

/** Other terms give everyone new tickets, so a window that moves with the clock would be no limit. */
export async function keepToTerms(
  store: RequestStore,
  origin: string,
  ticket: RequestedTicket,
): Promise<void> {
  if (!store.spend) throw invalid('Tickets need a store that has spend.');
  const [key, terms] = [
    `${origin} tickets ${JSON.stringify(ticket.scope)}`,
    JSON.stringify(ticket),
  ];
  const earlier = JSON.parse((await store.get(key)) ?? terms) as RequestedTicket;
  const overlaps = earlier.from < ticket.until && ticket.from < earlier.until;
  if (overlaps && JSON.stringify(earlier) !== terms) {
    const [from, until] = [earlier.from, earlier.until].map((time) =>
      new Date(time * 1000).toISOString(),
    );
    throw invalid(
      `This scope has ${earlier.limit} tickets from ${from} to ${until}. Ask for the same until then, or use another scope to give everyone new ones.`,
    );
  }
  await store.add(key, terms, ticket.until * 1000);
}

export async function spendTag(
  store: RequestStore,
  origin: string,
  { until }: RequestedTicket,
  tag: string,
): Promise<void> {
  if (!(await store.spend?.(`${origin} tag ${tag}`, (until + RETENTION) * 1000)))
    throw new QuorateError('replayed', 'This ticket has been spent.');
  // Last, since a store that has stalled may have let the tag go meanwhile.
  if (Date.now() / 1000 > until + MAX_LIFETIME)
    throw new QuorateError('unknown-request', "The ticket's window has ended. Make a new request.");
}

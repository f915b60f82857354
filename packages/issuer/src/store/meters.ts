// The charges in a meter, as members tell them to each other. See charges.ts.

import { insert, placeholders, type Sql } from './driver.js';
import type { Debit } from './types.js';

/** Those that still count, the newest first. */
export function readMeter(sql: Sql, meter: string, limit: number, skip = 0): Promise<Debit[]> {
  return sql(
    `SELECT meter, ticket, time, expires FROM issuer_charges
     WHERE meter = $1 AND expires > $2 ORDER BY serial DESC LIMIT $3 OFFSET $4`,
    meter,
    Date.now(),
    limit,
    skip,
  );
}

/** The latest charge of each of these tickets that still counts. */
export async function readDebits(sql: Sql, tickets: readonly string[]): Promise<Debit[]> {
  if (tickets.length === 0) return [];
  return sql(
    `SELECT meter, ticket, max(time) AS time, max(expires) AS expires FROM issuer_charges
     WHERE ticket IN (${placeholders(tickets.length, 1)}) AND expires > $1 GROUP BY meter, ticket`,
    Date.now(),
    ...tickets,
  );
}

/** The meters of free repeats, which have the name of their tickets, are left out. */
export function listCharges(
  sql: Sql,
  [meter, serial]: readonly [string, number],
  limit: number,
): Promise<{ meter: string; serial: number; ticket: string }[]> {
  return sql(
    `SELECT meter, serial, ticket FROM issuer_charges
     WHERE (meter, serial) > ($1, $2) AND meter <> ticket AND expires > $3
     ORDER BY meter, serial LIMIT $4`,
    meter,
    serial,
    Date.now(),
    limit,
  );
}

export async function unknownTickets(sql: Sql, tickets: readonly string[]): Promise<string[]> {
  const known = new Set((await readDebits(sql, tickets)).map(({ ticket }) => ticket));
  return tickets.filter((ticket) => !known.has(ticket));
}

/** Adds those that their meters lack. */
export async function copyCharges(sql: Sql, debits: readonly Debit[]): Promise<void> {
  const tickets = debits.map(({ ticket }) => ticket);
  const unknown = new Set(await unknownTickets(sql, tickets));
  const added = debits.filter(({ ticket, expires }) => unknown.has(ticket) && expires > Date.now());
  for (const meter of new Set(added.map((debit) => debit.meter)))
    await insertInOrder(sql, meter, added);
}

async function insertInOrder(sql: Sql, meter: string, debits: readonly Debit[]): Promise<void> {
  const added = debits.filter((debit) => debit.meter === meter);
  const later = await sql<Debit>(
    'DELETE FROM issuer_charges WHERE meter = $1 AND time > $2 RETURNING ticket, time, expires',
    meter,
    Math.min(...added.map(({ time }) => time)),
  );
  const [last] = await sql<{ serial: number | null }>(
    'SELECT max(serial) AS serial FROM issuer_charges WHERE meter = $1',
    meter,
  );
  let serial = last?.serial ?? 0;
  for (const debit of [...added, ...later].sort((a, b) => a.time - b.time))
    await insertDebit(sql, { ...debit, meter }, ++serial);
}

export function insertDebit(sql: Sql, debit: Debit, serial: number): Promise<void> {
  const { meter, ticket, time, expires } = debit;
  return insert(sql, 'issuer_charges', meter, serial, ticket, time, expires);
}

/** How many charges the meter has after `since`, and which of `tickets` are not among its charges. */
export async function countCharges(
  sql: Sql,
  meter: string,
  since: number,
  tickets: readonly string[],
): Promise<{ used: number; unknown: string[] }> {
  const [row] = await sql<{ used: number }>(
    'SELECT count(*) AS used FROM issuer_charges WHERE meter = $1 AND time > $2',
    meter,
    since,
  );
  return { used: row?.used ?? 0, unknown: await unknownTickets(sql, tickets) };
}

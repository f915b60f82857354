// Replays and quotas. A meter is one account's use of one kind and type. Its charges are numbered
// in order of time, so the one that is `limit` back says whether the quota is used up, and nothing
// is ever counted.

import { record } from './audit.js';
import { insert, type Sql } from './driver.js';
import { readHead } from './epochs.js';
import { insertDebit } from './meters.js';
import { isPaused } from './pause.js';
import { generationKey, rowKey } from './row-key.js';
import { emptied } from './schema.js';
import type { Charge, Debit, Obstacle } from './types.js';

/** Rows outlast their end by this much, for slow requests and replicas whose clocks differ. */
const SWEEP_MARGIN = 600_000;
/** Rows swept for each charge: more than it adds, and never a whole backlog at once. */
const SWEEP_RATE = 4;
/** Free repeats of one ticket. Each is audited, so without a bound an account could fill the disk. */
const MAX_REPEATS = 64;
const NEVER = Number.MAX_SAFE_INTEGER;

/** What holds for all charges of one transaction. */
interface Snapshot {
  now: number;
  committee: string | undefined;
  banned: Set<string>;
}

interface Assessment {
  obstacle?: Obstacle;
  debit?: Debit & { serial: number };
  isRepeat?: boolean;
}

/** They are the same at every member. */
export function keysOf(charge: Charge): { meter: string; ticket: string } {
  const meter = generationKey(charge.generation, charge.account, charge.kind, charge.type);
  return { meter, ticket: rowKey(meter, charge.ticket) };
}

/** When a charge stops counting. `period` is in seconds. */
export function endOfCharge(time: number, period = Infinity): number {
  return Math.min(Math.ceil(time + period * 1000), NEVER);
}

export async function findObstacle(sql: Sql, charge: Charge): Promise<Obstacle | undefined> {
  return (await assess(sql, await readSnapshot(sql), charge)).obstacle;
}

/** Records each charge that meets no obstacle. Later ones see the earlier ones. */
export async function chargeAll(
  sql: Sql,
  charges: readonly Charge[],
): Promise<(Obstacle | undefined)[]> {
  const snapshot = await readSnapshot(sql);
  const obstacles = [];
  const counts = new Map<Charge['key'], number>();
  for (const charge of charges) {
    const assessment = await assess(sql, snapshot, charge);
    obstacles.push(assessment.obstacle);
    if (assessment.obstacle) continue;
    await write(sql, charge, assessment);
    counts.set(charge.key, (counts.get(charge.key) ?? 0) + 1);
  }
  for (const [key, count] of counts) {
    const updated = await sql(
      'UPDATE issuer_counts SET total = total + $1 WHERE name = $2 RETURNING total',
      count,
      key,
    );
    if (updated.length === 0) throw emptied();
  }
  if (counts.size > 0) await sweep(sql, snapshot.now - SWEEP_MARGIN, SWEEP_RATE * charges.length);
  return obstacles;
}

async function readSnapshot(sql: Sql): Promise<Snapshot> {
  const bans = await sql<{ peer: string }>('SELECT peer FROM issuer_bans');
  const committee = (await readHead(sql))?.digest;
  return { now: Date.now(), committee, banned: new Set(bans.map(({ peer }) => peer)) };
}

async function assess(sql: Sql, snapshot: Snapshot, charge: Charge): Promise<Assessment> {
  const used = await sql('SELECT 1 FROM issuer_nonces WHERE nonce = $1', charge.nonce);
  if (used.length > 0) return { obstacle: { cause: 'replayed' } };
  if (charge.committee !== snapshot.committee) return { obstacle: { cause: 'old-epoch' } };
  const peer = charge.peers.find((each) => snapshot.banned.has(each));
  if (peer !== undefined) return { obstacle: { cause: 'banned', peer } };
  if (charge.quota && (await isPaused(sql, snapshot.committee)))
    return { obstacle: { cause: 'paused' } };
  return assessQuota(sql, snapshot.now, charge);
}

async function assessQuota(sql: Sql, now: number, charge: Charge): Promise<Assessment> {
  if (!charge.quota) return {};
  const { limit, period } = charge.quota;
  if (limit < 1) return { obstacle: { cause: 'quota', until: undefined } };
  const endOf = (time: number): number => endOfCharge(time, period);
  const { meter, ticket } = keysOf(charge);

  const [first] = await sql<{ time: number | null }>(
    'SELECT max(time) AS time FROM issuer_charges WHERE ticket = $1',
    ticket,
  );
  if (typeof first?.time === 'number' && endOf(first.time) > now) {
    const repeats = rowKey(ticket, 'repeats');
    const repeat = await assessMeter(sql, now, endOf, MAX_REPEATS, repeats, repeats);
    if (!repeat.obstacle) return { ...repeat, isRepeat: true };
  }
  return assessMeter(sql, now, endOf, limit, meter, ticket);
}

async function assessMeter(
  sql: Sql,
  now: number,
  endOf: (time: number) => number,
  limit: number,
  meter: string,
  ticket: string,
): Promise<Assessment> {
  const [last] = await sql<{ serial: number; time: number }>(
    'SELECT serial, time FROM issuer_charges WHERE meter = $1 ORDER BY serial DESC LIMIT 1',
    meter,
  );
  const serial = (last?.serial ?? 0) + 1;
  if (serial > limit) {
    const [oldest] = await sql<{ time: number }>(
      'SELECT time FROM issuer_charges WHERE meter = $1 AND serial <= $2 ORDER BY serial DESC LIMIT 1',
      meter,
      serial - Math.floor(limit),
    );
    const until = oldest ? endOf(oldest.time) : now;
    if (until > now) {
      return { obstacle: { cause: 'quota', until: until === NEVER ? undefined : until } };
    }
  }
  // A clock that steps back must not put the charges out of order.
  const time = Math.max(now, last?.time ?? 0);
  return { debit: { meter, serial, ticket, time, expires: endOf(time) } };
}

async function write(sql: Sql, charge: Charge, { debit, isRepeat }: Assessment): Promise<void> {
  const { nonce, expires, committee, kind, w3c, type, key, signers, account } = charge;
  await insert(sql, 'issuer_nonces', nonce, expires);
  if (debit) await insertDebit(sql, debit, debit.serial);
  const details = { request: nonce, committee, kind, w3c, type, key, signers, account };
  await record(sql, 'issued', isRepeat ? { ...details, repeat: true } : details);
}

async function sweep(sql: Sql, before: number, limit: number): Promise<void> {
  for (const table of ['issuer_nonces', 'issuer_charges']) {
    // A range, where a list of keys would tempt PostgreSQL to scan the table.
    await sql(
      `DELETE FROM ${table} WHERE expires >= 0 AND expires <= (
         SELECT max(expires) FROM (
           SELECT expires FROM ${table} WHERE expires < $1 ORDER BY expires LIMIT $2) AS due)`,
      before,
      limit,
    );
  }
}

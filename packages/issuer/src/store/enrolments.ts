// Which commitment each account is bound to, or reserved for. Accounts are stored as row keys.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { record } from './audit.js';
import { placeholders, type Sql } from './driver.js';
import { readStanding } from './revocations.js';
import { generationKey, rowKey } from './row-key.js';
import type { Binding, Claim, Conflict } from './types.js';

/** No wallet has this commitment, so the account waits for an operator or for the binding's end. */
export const DISPUTED = 'disputed';

export async function readBindings(
  sql: Sql,
  keys: readonly string[],
  now: number,
): Promise<Binding[]> {
  if (keys.length === 0) return [];
  const rows = await sql<Omit<Binding, 'ended'> & { ended: number }>(
    `SELECT account, commitment, expires, ended FROM issuer_enrolments
     WHERE account IN (${placeholders(keys.length, 1)}) AND expires > $1`,
    now,
    ...keys,
  );
  return rows.map((row) => ({ ...row, ended: row.ended === 1 }));
}

/** Holds an account for a commitment until `until`, against other reservations alone. */
export async function reserve(sql: Sql, claim: Claim): Promise<Conflict | undefined> {
  const { commitment, until, now } = claim;
  const key = await currentKey(sql, claim);
  const [binding] = await readBindings(sql, [key], now);
  if (binding && !binding.ended)
    return binding.commitment === commitment ? undefined : { until: binding.expires, bound: true };
  await sql('DELETE FROM issuer_reservations WHERE expires <= $1', now);
  const [old] = await sql<{ commitment: string; expires: number }>(
    'SELECT commitment, expires FROM issuer_reservations WHERE account = $1',
    key,
  );
  if (old && old.commitment !== commitment) return { until: old.expires, bound: false };
  await sql(
    `INSERT INTO issuer_reservations VALUES ($1, $2, $3)
     ON CONFLICT (account) DO UPDATE SET expires = excluded.expires`,
    key,
    commitment,
    Math.max(until, old?.expires ?? 0),
  );
  return undefined;
}

export async function release(sql: Sql, claim: Omit<Claim, 'until' | 'now'>): Promise<void> {
  const statement = 'DELETE FROM issuer_reservations WHERE account = $1 AND commitment = $2';
  await sql(statement, generationKey(claim.generation, claim.account), claim.commitment);
}

/** Whether the account has enrolled here in this generation, however long ago. */
export async function hasEnrolled(sql: Sql, account: string, generation: number): Promise<boolean> {
  const select = 'SELECT 1 FROM issuer_enrolments WHERE account = $1';
  return (await sql(select, generationKey(generation, account))).length > 0;
}

/** A wallet tries again after this, by when the issuers most often agree. */
export function otherGeneration(): QuorateError {
  return new QuorateError('unreachable', 'the account has just been reset or revoked.');
}

/** In the transaction that binds, so that no order comes between. */
async function currentKey(sql: Sql, { account, generation = 0 }: Claim): Promise<string> {
  const standing = await readStanding(sql, account);
  if (standing.isBarred || standing.generation !== generation) throw otherGeneration();
  return generationKey(generation, account);
}

export async function enrol(sql: Sql, claim: Claim): Promise<number | undefined> {
  const { account, commitment, until, now } = claim;
  const key = await currentKey(sql, claim);
  const [old] = await readBindings(sql, [key], now);
  if (old && !old.ended) {
    if (old.commitment !== commitment) return old.expires;
    if (old.expires >= until) return undefined;
  }
  // The row must outlast the certificate of a wallet that it replaces, or that one would work again.
  const expires = Math.max(until, old?.expires ?? 0);
  await write(sql, { account: key, commitment, expires, ended: false });
  await sql('DELETE FROM issuer_reservations WHERE account = $1', key);
  await record(sql, 'enrolled', { account, until });
  return undefined;
}

export async function unenrol(sql: Sql, account: string): Promise<boolean> {
  const [binding] = await readBindings(sql, [rowKey(account)], Date.now());
  if (!binding || binding.ended) return false;
  await write(sql, { ...binding, ended: true });
  await record(sql, 'unenrolled', { account });
  return true;
}

/** Replaces this node's bindings of these accounts. */
export async function takeOverBindings(sql: Sql, bindings: readonly Binding[]): Promise<void> {
  for (const binding of bindings) await write(sql, binding);
  const accounts = bindings.filter(({ commitment }) => commitment === DISPUTED).length;
  if (accounts > 0) await record(sql, 'disputed', { accounts });
}

export async function listBound(sql: Sql, after: string, limit: number): Promise<string[]> {
  const rows = await sql<{ account: string }>(
    'SELECT account FROM issuer_enrolments WHERE account > $1 AND expires > $2 ORDER BY account LIMIT $3',
    after,
    Date.now(),
    limit,
  );
  return rows.map(({ account }) => account);
}

async function write(sql: Sql, binding: Binding): Promise<void> {
  await sql(
    `INSERT INTO issuer_enrolments VALUES ($1, $2, $3, $4) ON CONFLICT (account) DO UPDATE
     SET commitment = excluded.commitment, expires = excluded.expires, ended = excluded.ended`,
    binding.account,
    binding.commitment,
    binding.expires,
    Number(binding.ended),
  );
}

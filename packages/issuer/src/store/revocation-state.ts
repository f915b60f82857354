// What a node knows of its committee's heads and lists. No backup holds it, since peers can give it again.

import { insert, placeholders, type Sql } from './driver.js';
import type { PeerApproval } from './types.js';

/** A verifier asks for a list right after its head, so it finds one that was replaced meanwhile. */
const KEEP_REPLACED = 3_600_000;
/** Or a burst of orders would fill the disk. */
const MAX_LISTS = 16;

interface State {
  /** Differs after each change of the orders or of the operator's approvals. */
  changes: string;
  /** The newest valid head, in base64url. */
  head: string;
  /** The newest whose list this node has, which holds all of its orders up to the id `upTo`. */
  published: { head: string; upTo: number };
  /** When the node last had no reason to think that it lacks an order. */
  merged: number;
  /** Some of what the peers' operators have approved, for `quorate revocations`. */
  peers: PeerApproval[];
  /** The BBS key that signed the orders of a node that has no certificate yet. */
  committee: string;
}

export async function readState<Name extends keyof State>(
  sql: Sql,
  ...names: Name[]
): Promise<Partial<Pick<State, Name>>> {
  const rows = await sql<{ name: Name; value: string }>(
    `SELECT name, value FROM issuer_revocation_state WHERE name IN (${placeholders(names.length, 0)})`,
    ...names,
  );
  const entries = rows.map(({ name, value }) => [name, JSON.parse(value) as unknown]);
  return Object.fromEntries(entries) as Partial<Pick<State, Name>>;
}

export async function writeState<Name extends keyof State>(
  sql: Sql,
  name: Name,
  value: State[Name],
): Promise<void> {
  await sql(
    `INSERT INTO issuer_revocation_state VALUES ($1, $2)
     ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
    name,
    JSON.stringify(value),
  );
}

export async function hasList(sql: Sql, digest: string): Promise<boolean> {
  return (await sql('SELECT 1 FROM issuer_lists WHERE digest = $1', digest)).length > 0;
}

export async function readList(sql: Sql, digest: string): Promise<Uint8Array | undefined> {
  const select = 'SELECT file FROM issuer_lists WHERE digest = $1';
  return (await sql<{ file: Uint8Array }>(select, digest))[0]?.file;
}

/** Stores the list that is published from now on, and drops those that were replaced long ago. */
export async function writeList(
  sql: Sql,
  list: { digest: string; file: Uint8Array },
  replaced: string | undefined,
): Promise<void> {
  const now = Date.now();
  const touch = 'UPDATE issuer_lists SET time = $1 WHERE digest = $2 RETURNING 1';
  if (replaced !== undefined) await sql(touch, now, replaced);
  if ((await sql(touch, now, list.digest)).length === 0)
    await insert(sql, 'issuer_lists', list.digest, now, list.file);
  await sql(
    `DELETE FROM issuer_lists WHERE digest <> $1 AND (time < $2 OR digest NOT IN (
       SELECT digest FROM issuer_lists ORDER BY time DESC LIMIT $3))`,
    list.digest,
    now - KEEP_REPLACED,
    MAX_LISTS,
  );
}

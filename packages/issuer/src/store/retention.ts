// Prunes the audit log. Only `issued` entries go: they grow with every request, and tell when each
// account asked. The others are few, and are the record of what operators and peers did.

import type { Sql } from './driver.js';

/** Entries looked at in one write. */
const BATCH = 1_000;
/** Names the row of `issuer_counts` with the id of the last entry from before there was pruning. */
const UNPRUNED = 'audit-unpruned';

interface PruningStep {
  deleted: number;
  /** The id after which the next step goes on. It stays once only young entries are left. */
  next: number;
}

/** The id of the newest entry when this was first called, for all replicas and all later backups. */
export async function lastUnprunedEntry(sql: Sql): Promise<number> {
  await sql(
    `INSERT INTO issuer_counts VALUES ($1, (SELECT coalesce(max(id), 0) FROM issuer_audit))
     ON CONFLICT (name) DO NOTHING`,
    UNPRUNED,
  );
  const [row] = await sql<{ total: number }>(
    'SELECT total FROM issuer_counts WHERE name = $1',
    UNPRUNED,
  );
  return (row as { total: number }).total;
}

/** Deletes some `issued` entries that follow the id `after`, and are older than `before`. */
export async function pruneAudit(sql: Sql, after: number, before: number): Promise<PruningStep> {
  // The newest entry stays, since the next id is counted on from it.
  const [last] = await sql<{ id: number | null }>(
    `SELECT max(id) AS id FROM (
       SELECT id, time FROM issuer_audit WHERE id > $1 ORDER BY id LIMIT $2) AS batch
     WHERE time < $3 AND id < (SELECT max(id) FROM issuer_audit)`,
    after,
    BATCH,
    before,
  );
  const next = last?.id ?? after;
  const deleted = await sql(
    "DELETE FROM issuer_audit WHERE id > $1 AND id <= $2 AND event = 'issued' AND time < $3 RETURNING 1",
    after,
    next,
    before,
  );
  return { deleted: deleted.length, next };
}

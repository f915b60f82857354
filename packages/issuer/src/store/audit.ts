import type { Sql } from './driver.js';
import type { AuditEntry } from './types.js';

/** Writers take turns, so a reader that follows the ids misses no entry. */
export async function record(
  sql: Sql,
  event: AuditEntry['event'],
  details: AuditEntry['details'],
): Promise<void> {
  await sql(
    'INSERT INTO issuer_audit VALUES ((SELECT coalesce(max(id), 0) + 1 FROM issuer_audit), $1, $2, $3)',
    Date.now(),
    event,
    JSON.stringify(details),
  );
}

export async function readAudit(sql: Sql, after: number, limit: number): Promise<AuditEntry[]> {
  const rows = await sql<Omit<AuditEntry, 'details'> & { details: string }>(
    'SELECT id, time, event, details FROM issuer_audit WHERE id > $1 ORDER BY id LIMIT $2',
    after,
    limit,
  );
  return rows.map((row) => ({ ...row, details: JSON.parse(row.details) as AuditEntry['details'] }));
}

export async function hasSignedRaw(sql: Sql): Promise<boolean> {
  const query = "SELECT 1 FROM issuer_audit WHERE event = 'issued' AND details LIKE $1 LIMIT 1";
  return (await sql(query, '%"kind":"messages"%')).length > 0;
}

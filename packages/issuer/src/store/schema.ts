// The tables, in SQL that both databases read. Users' text is stored only hashed or inside JSON,
// since neither database gives a NUL back.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { insert, type Driver, type Sql } from './driver.js';

/** Migration n makes version n. One that has been released never changes. */
const MIGRATIONS: readonly (readonly string[])[] = [
  [
    'CREATE TABLE issuer_migrations (version bigint PRIMARY KEY, time bigint NOT NULL)',
    'CREATE TABLE issuer_node (salt text PRIMARY KEY, seed bytea NOT NULL)',
    `CREATE TABLE issuer_shares (
       digest text PRIMARY KEY, epoch bigint NOT NULL, secret bytea NOT NULL)`,
    `CREATE TABLE issuer_certificates (
       epoch bigint PRIMARY KEY, digest text NOT NULL UNIQUE, parent text, since bigint NOT NULL,
       certificate bytea NOT NULL)`,
    'CREATE TABLE issuer_order (id bigint PRIMARY KEY, body text NOT NULL)',
    'CREATE TABLE issuer_bans (peer text PRIMARY KEY, reason text NOT NULL, time bigint NOT NULL)',
    'CREATE TABLE issuer_nonces (nonce text PRIMARY KEY, expires bigint NOT NULL)',
    'CREATE INDEX issuer_nonces_expires ON issuer_nonces (expires)',
    `CREATE TABLE issuer_charges (
       meter text NOT NULL, serial bigint NOT NULL, ticket text NOT NULL, time bigint NOT NULL,
       expires bigint NOT NULL, PRIMARY KEY (meter, serial))`,
    'CREATE INDEX issuer_charges_ticket ON issuer_charges (ticket, time)',
    'CREATE INDEX issuer_charges_expires ON issuer_charges (expires)',
    'CREATE TABLE issuer_counts (name text PRIMARY KEY, total bigint NOT NULL)',
    `CREATE TABLE issuer_enrolments (
       account text PRIMARY KEY, commitment text NOT NULL, expires bigint NOT NULL)`,
    `CREATE TABLE issuer_audit (
       id bigint PRIMARY KEY, time bigint NOT NULL, event text NOT NULL, details text NOT NULL)`,
    `CREATE TABLE issuer_reports (
       replica bigint PRIMARY KEY, time bigint NOT NULL, status text NOT NULL)`,
  ],
  [
    'ALTER TABLE issuer_enrolments ADD COLUMN ended bigint NOT NULL DEFAULT 0',
    `CREATE TABLE issuer_reservations (
       account text PRIMARY KEY, commitment text NOT NULL, expires bigint NOT NULL)`,
    'CREATE INDEX issuer_reservations_expires ON issuer_reservations (expires)',
    `CREATE TABLE issuer_pending (
       id text PRIMARY KEY, meter text NOT NULL, ticket text NOT NULL, expires bigint NOT NULL)`,
    `CREATE TABLE issuer_revocations (
       id bigint PRIMARY KEY, name text NOT NULL UNIQUE, account text NOT NULL,
       generation bigint NOT NULL, bar bigint NOT NULL, time bigint NOT NULL, signed bytea NOT NULL)`,
    'CREATE INDEX issuer_revocations_account ON issuer_revocations (account, generation, bar)',
    `CREATE TABLE issuer_approvals (
       account text PRIMARY KEY, generation bigint NOT NULL, bar bigint NOT NULL,
       time bigint NOT NULL, least_end bigint NOT NULL, spelling text NOT NULL)`,
    'CREATE TABLE issuer_lists (digest text PRIMARY KEY, time bigint NOT NULL, file bytea NOT NULL)',
    'CREATE TABLE issuer_revocation_state (name text PRIMARY KEY, value text NOT NULL)',
  ],
];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** The tables that a backup holds, each with its primary key. */
export const LASTING_TABLES: Readonly<Record<string, readonly string[]>> = {
  issuer_node: ['salt'],
  issuer_shares: ['digest'],
  issuer_certificates: ['epoch'],
  issuer_order: ['id'],
  issuer_bans: ['peer'],
  issuer_nonces: ['nonce'],
  issuer_charges: ['meter', 'serial'],
  issuer_counts: ['name'],
  issuer_enrolments: ['account'],
  issuer_reservations: ['account'],
  issuer_revocations: ['id'],
  issuer_audit: ['id'],
};

/** All other tables. */
export const PASSING_TABLES: readonly string[] = [
  'issuer_pending',
  'issuer_reports',
  'issuer_approvals',
  'issuer_lists',
  'issuer_revocation_state',
  'issuer_migrations',
];

export function checkVersion(what: string, version: number, known = SCHEMA_VERSION): void {
  if (version <= known) return;
  throw new QuorateError(
    'unsupported-version',
    `${what} has version ${version}, and this release reads up to ${known}. Upgrade @quorate/issuer.`,
  );
}

/** 0 for a database without our tables. */
export async function schemaVersion(driver: Driver, sql: Sql): Promise<number> {
  if ((await sql(driver.findTable, 'issuer_migrations')).length === 0) return 0;
  const [row] = await sql<{ version: number | null }>(
    'SELECT max(version) AS version FROM issuer_migrations',
  );
  if (!row?.version) throw emptied();
  checkVersion("The issuer's database", row.version);
  return row.version;
}

/** Call it in the write that read `from`, which keeps other processes out. */
export async function migrate(sql: Sql, from: number, to = SCHEMA_VERSION): Promise<void> {
  for (let version = from + 1; version <= to; version++) {
    for (const statement of MIGRATIONS[version - 1] ?? []) await sql(statement);
    await insert(sql, 'issuer_migrations', version, Date.now());
  }
}

export function emptied(): QuorateError {
  return new QuorateError(
    'storage-failed',
    "The issuer's database has been emptied or replaced. Stop the issuer, and restore a backup into a new database.",
  );
}

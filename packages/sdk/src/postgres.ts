// A store in PostgreSQL for a verifier's open requests, spent tickets and revocation lists.

import { expectOptions } from './runtime/bytes.js';
import { invalid, QuorateError } from './runtime/errors.js';
import type { RequestStore } from './verifier/request-store.js';

/** What the store needs of a driver. A `Pool` of `pg` has it, and connects again after a restart. */
export interface PostgresClient {
  /** Runs one statement with its parameters. */
  query(text: string, values: unknown[]): Promise<{ rows: unknown[] }>;
  /** Listens for errors of idle connections. */
  on?(event: 'error', listener: () => void): unknown;
}

/** The options of `postgresRequestStore`. */
export interface PostgresRequestStoreOptions {
  /** `table` or `schema.table`, in lower case: `'quorate_requests'` unless given. */
  table?: string | undefined;
}

/** PostgreSQL cuts longer names short, which would make two tables one. */
const TABLE_NAME = /^(?:[a-z_][a-z0-9_]{0,62}\.)?[a-z_][a-z0-9_]{0,62}$/;
/** Expired rows deleted with each new one. More than one, so that a backlog shrinks. */
const SWEEP = 32;
/** Any number of stores may share a client. */
const listening = /* @__PURE__ */ new WeakSet<PostgresClient>();

/**
 * Keeps open requests and spent tickets in PostgreSQL, for the servers behind one origin to share. It creates its
 * table on first use. Each server judges expiry by its own clock.
 */
export function postgresRequestStore(
  client: PostgresClient,
  options: PostgresRequestStoreOptions = {},
): RequestStore {
  const { table = 'quorate_requests' } = expectOptions(options, 'options', ['table']);
  if (typeof (client as Partial<PostgresClient> | undefined)?.query !== 'function')
    throw invalid('client must have query(text, values), as a Pool of pg has.');
  if (typeof table !== 'string' || !TABLE_NAME.test(table)) {
    const message =
      'table must be a name or schema.name, each of up to 63 of a-z, 0-9 and _, with no digit first.';
    throw invalid(message);
  }
  // `pg` reports the loss of an idle connection as an event, which ends the process if nobody listens.
  if (!listening.has(client)) client.on?.('error', () => undefined);
  listening.add(client);
  const sql = statements(`"${table.replace('.', '"."')}"`);
  let created: Promise<unknown> | undefined;

  async function run<Row>(text: string, ...values: unknown[]): Promise<Row | undefined> {
    try {
      await (created ??= client.query(sql.create, []));
      return (await client.query(text, values)).rows[0] as Row | undefined;
    } catch (cause) {
      // The database may have been down, or have lost the table: the next call starts afresh.
      created = undefined;
      const message = `The table ${table} of open requests cannot be used. Check the connection to PostgreSQL and its role's rights.`;
      throw new QuorateError('storage-failed', message, { cause });
    }
  }

  const put: RequestStore['add'] = async (key, text, expires) =>
    void (await run(sql.add, key, Date.now(), text, Math.ceil(expires)));
  return {
    add: put,
    put,
    get: async (key) => (await run<{ request: string }>(sql.get, key, Date.now()))?.request,
    remove: async (key) => (await run(sql.remove, key, Date.now())) !== undefined,
    spend: async (key, expires) => (await run(sql.spend, key, Math.ceil(expires))) !== undefined,
  };
}

/** Each is one statement, since a pool may send the next over another connection. */
function statements(table: string): Record<'create' | 'add' | 'get' | 'remove' | 'spend', string> {
  return {
    // IF NOT EXISTS alone fails when two servers race, and for a role that may not create tables.
    create: `
      DO $$ BEGIN
        IF to_regclass('${table}') IS NULL THEN
          PERFORM pg_advisory_xact_lock(hashtext('quorate request store'));
          CREATE TABLE IF NOT EXISTS ${table} (
            key text PRIMARY KEY, request text NOT NULL, expires bigint NOT NULL, UNIQUE (expires, key)
          );
        END IF;
      END $$`,
    add: `
      WITH swept AS (
        DELETE FROM ${table} WHERE key = ANY (ARRAY(
          SELECT key FROM ${table} WHERE expires <= $2 AND key <> $1
          ORDER BY expires LIMIT ${SWEEP} FOR UPDATE SKIP LOCKED
        ))
      )
      INSERT INTO ${table} (key, request, expires) VALUES ($1, $3, $4)
      ON CONFLICT (key) DO UPDATE SET request = excluded.request, expires = excluded.expires`,
    get: `SELECT request FROM ${table} WHERE key = $1 AND expires > $2`,
    remove: `DELETE FROM ${table} WHERE key = $1 AND expires > $2 RETURNING key`,
    spend: `INSERT INTO ${table} (key, request, expires) VALUES ($1, '', $2) ON CONFLICT DO NOTHING RETURNING key`,
  };
}

import { isLoopback } from '@quorate/sdk/internal/node';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import pg from 'pg';

import { invalid } from '../errors.js';
import { storageFailed, type Driver, type Sql, type Value, type Work } from './driver.js';

const CONNECTIONS = 8;
const CONNECTION_TIMEOUT = 5000;
const STATEMENT_TIMEOUT = 8000;
/** Frees the lock of a replica that froze, before those that wait for it give up. */
const IDLE_WRITER_TIMEOUT = 5000;
const SCRUB_AGAIN = 30_000;
/** "quorate" in ASCII. */
const WRITE_LOCK = 0x71756f72617465n;

// Set for each transaction, so that no connection string, role or pooler can undo them.
const BEGIN_READ = `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL statement_timeout = ${STATEMENT_TIMEOUT}`;
// Under READ COMMITTED, each statement after the lock sees all that its last holder wrote.
const BEGIN_WRITE = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL statement_timeout = ${STATEMENT_TIMEOUT};
  SET LOCAL idle_in_transaction_session_timeout = ${IDLE_WRITER_TIMEOUT};
  SET LOCAL synchronous_commit = on;
  SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;

/** Such a password would be read as a port and a database's name, which errors print. */
const UNESCAPED_PASSWORD = /^\w+:\/\/[^/?#:]*:[^@]*[/?#][^@]*@/;

export function openPostgres(connectionString: string): Driver {
  if (UNESCAPED_PASSWORD.test(connectionString)) {
    throw invalid(
      'storage.database is ambiguous. Percent-encode each / ? # and @ in its password and parameters.',
    );
  }
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString,
    ...defaultTls(connectionString),
    types,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECTION_TIMEOUT,
    // For a server that no longer answers at all.
    query_timeout: STATEMENT_TIMEOUT + 1000,
    keepAlive: true,
    allowExitOnIdle: true,
    fallback_application_name: 'quorate',
  });
  // A broken connection leaves the pool or fails its next statement. Unheard, it ends the process.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));

  async function transact<T>(begin: string, work: Work<T>): Promise<T> {
    const client = await orFail(() => pool.connect().catch(explainTls));
    const sql: Sql = async <Row>(statement: string, ...values: Value[]) =>
      (await orFail(() => client.query(statement, values))).rows as Row[];
    let isClean = false;
    try {
      await sql(begin);
      const value = await work(sql);
      await sql('COMMIT');
      isClean = true;
      return value;
    } finally {
      // Dropping the connection rolls back, whatever state it is in.
      client.release(!isClean);
    }
  }

  let timer: NodeJS.Timeout | undefined;
  async function rewrite(): Promise<void> {
    try {
      await pool.query('VACUUM FULL issuer_shares');
    } catch {
      clearTimeout(timer);
      if (!pool.ending) timer = setTimeout(() => void rewrite(), SCRUB_AGAIN).unref();
    }
  }

  return {
    // Not `to_regclass`, whose cache misses a table made while this connection waited for the lock.
    findTable:
      'SELECT 1 FROM pg_tables WHERE tablename = $1 AND schemaname = ANY (current_schemas(false))',
    read: (work) => transact(BEGIN_READ, work),
    write: (work) => transact(BEGIN_WRITE, work),
    // This rewrites the table. The server's write-ahead log and its archives are beyond our reach.
    async scrub() {
      await rewrite();
      // A snapshot that was open just now keeps the deleted rows alive, so it is done once more.
      clearTimeout(timer);
      timer = setTimeout(() => void rewrite(), SCRUB_AGAIN).unref();
    },
    close() {
      clearTimeout(timer);
      return pool.end();
    },
  };
}

/**
 * `pg` connects in clear text unless told otherwise. Off this machine, TLS with a verified certificate
 * takes its place. The connection string overrides what this gives, so `sslmode=disable` still holds.
 */
function defaultTls(connectionString: string): Pick<pg.PoolConfig, 'ssl'> {
  let resolved;
  try {
    // A client that never connects, to learn what `pg` makes of the string and the PG* variables.
    resolved = new pg.Client({ connectionString });
  } catch (error) {
    throw storageFailed(error);
  }
  const { host, ssl } = resolved;
  const isLocal = host.startsWith('/') || isLoopback(host.replace(/^\[(.*)\]$/, '$1'));
  const isChosen = Boolean(ssl) || process.env.PGSSLMODE === 'disable';
  return isLocal || isChosen ? {} : { ssl: { rejectUnauthorized: true } };
}

function explainTls(error: Error): never {
  if (!/\bSSL\b|certificate/.test(error.message)) throw error;
  throw new QuorateError(
    'storage-failed',
    `The issuer's database cannot be reached over verified TLS: ${error.message}. Turn on TLS at the server, and for a private authority add sslrootcert=FILE to storage.database. On a network that you trust, add sslmode=disable.`,
  );
}

async function orFail<T>(task: () => Promise<T>): Promise<T> {
  try {
    return await task();
  } catch (error) {
    throw storageFailed(error);
  }
}

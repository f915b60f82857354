import { setTimeout as sleep } from 'node:timers/promises';

import Database from 'libsql';
import AsyncDatabase from 'libsql/promise';
import pLimit from 'p-limit';

import { storageFailed, type Driver, type Sql, type Value, type Work } from './driver.js';
import { privateFile, watchFiles } from './sqlite-files.js';

/** How long to wait for another process's lock, and how often to try, in milliseconds. */
const LOCK_TIMEOUT = 5000;
const LOCK_INTERVAL = 4;
const SCRUB_TIMEOUT = 1000;

const SETTINGS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  PRAGMA journal_size_limit = 16777216`;

/** BEGIN alone takes no lock. The pragma does, so no later statement can find the file busy. */
const BEGIN_READ = 'BEGIN; PRAGMA schema_version';
const CHECKPOINT = 'PRAGMA wal_checkpoint(TRUNCATE)';

/** Without a path, the database is in memory. */
export async function openSqlite(path: string | undefined, create: boolean): Promise<Driver> {
  let driver;
  try {
    const file = path === undefined ? undefined : privateFile(path, create);
    driver = new Sqlite(new Database(file ?? ':memory:'));
    await driver.start(file);
    return driver;
  } catch (error) {
    await driver?.close();
    throw storageFailed(error);
  }
}

/**
 * Nothing here blocks the event loop for long. SQLite's own wait for a lock stays off, and timers do
 * it. Whatever syncs the disk runs on another thread.
 */
class Sqlite implements Driver {
  readonly findTable = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = $1";

  readonly #statements = new Map<string, Database.Statement>();
  /** Transactions share the one connection. */
  readonly #connection = pLimit(1);
  /** Writers keep their order, also while the first waits for another process's lock. */
  readonly #writers = pLimit(1);
  #checkFiles = (): void => undefined;
  #owesScrub = false;

  constructor(private readonly database: Database.Database) {}

  async start(file: string | undefined): Promise<void> {
    await this.#withLock(`${SETTINGS}; ${BEGIN_READ}; COMMIT`, Date.now(), () => Promise.resolve());
    if (file === undefined) return;
    // With the cache dropped, the store finds out if the file now belongs to another node.
    this.#checkFiles = watchFiles(file, () => this.database.exec('PRAGMA shrink_memory'));
    // The last process may have died between erasing a share and scrubbing.
    this.#owesScrub = true;
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.#withLock(BEGIN_READ, Date.now(), () =>
      this.#finish(work, () => this.database.exec('COMMIT')),
    );
  }

  write<T>(work: Work<T>): Promise<T> {
    const asked = Date.now();
    return this.#writers(() =>
      this.#withLock('BEGIN IMMEDIATE', asked, () =>
        this.#finish(work, () => this.#execAsync('COMMIT')),
      ),
    );
  }

  /** If a reader holds it up for longer, the end of each later transaction tries again. */
  async scrub(): Promise<void> {
    const deadline = Date.now() + SCRUB_TIMEOUT;
    this.#owesScrub = true;
    while (!(await this.#connection(() => this.#tryScrub())) && Date.now() < deadline) {
      await sleep(LOCK_INTERVAL);
    }
  }

  async close(): Promise<void> {
    // libsql lets go of the file only when its statements are collected, too late to tidy up.
    this.#owesScrub = true;
    await this.#connection(() => this.#tryScrub());
    this.#statements.clear();
    this.database.close();
  }

  /** Runs `task` once `opening` gets its lock. Others may use the connection between tries. */
  async #withLock<T>(opening: string, asked: number, task: () => Promise<T>): Promise<T> {
    for (;;) {
      const outcome = await this.#connection(async () => {
        try {
          this.#checkFiles();
          this.database.exec(opening);
        } catch (error) {
          this.#rollBack();
          if (isBusy(error) && Date.now() < asked + LOCK_TIMEOUT) return undefined;
          throw storageFailed(error);
        }
        return { value: await task() };
      });
      if (outcome) return outcome.value;
      await sleep(LOCK_INTERVAL);
    }
  }

  async #finish<T>(work: Work<T>, commit: () => unknown): Promise<T> {
    try {
      const value = await work(this.#sql);
      try {
        await commit();
        this.#checkFiles();
      } catch (error) {
        throw storageFailed(error);
      }
      return value;
    } finally {
      this.#rollBack();
      await this.#tryScrub();
    }
  }

  /**
   * libsql's two classes wrap the same kind of connection. Only its `exec` is borrowed from the
   * asynchronous one, where each statement of a transaction would wait for a busy event loop.
   */
  async #execAsync(statement: string): Promise<void> {
    await AsyncDatabase.prototype.exec.call(this.database, statement);
  }

  #rollBack(): void {
    try {
      if (this.database.inTransaction) this.database.exec('ROLLBACK');
    } catch {
      // The first fault is the one to report. The next BEGIN fails and comes back here.
    }
  }

  /** Moves the log, which still holds old pages, into the main file and empties it. */
  async #tryScrub(): Promise<boolean> {
    if (!this.#owesScrub) return true;
    try {
      this.#checkFiles();
      await this.#execAsync(CHECKPOINT);
      // That gave no result. This does, and finds nothing left to write.
      const [result] = await this.#sql<{ busy: number }>(CHECKPOINT);
      this.#owesScrub = result?.busy !== 0;
    } catch {
      // It stays owed.
    }
    return !this.#owesScrub;
  }

  readonly #sql: Sql = <Row>(text: string, ...values: Value[]) => {
    try {
      let statement = this.#statements.get(text);
      statement ??= this.database.prepare(text.replaceAll('$', '?'));
      this.#statements.set(text, statement);
      // One array, because libsql takes a lone blob or null for named parameters.
      const rows = statement.all(values) as Record<string, unknown>[];
      for (const row of rows) {
        for (const [column, value] of Object.entries(row)) {
          if (value instanceof ArrayBuffer) row[column] = new Uint8Array(value);
        }
      }
      return Promise.resolve(rows as Row[]);
    } catch (error) {
      return Promise.reject(storageFailed(error));
    }
  };
}

function isBusy(error: unknown): boolean {
  return error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
}

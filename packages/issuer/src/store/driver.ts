// What a database must offer. SQLite and PostgreSQL run the same statements on top of it.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';

export type Value = string | number | Uint8Array | null;

/** Runs one statement, with `$1`, `$2` and so on for `values`. Text must hold no NUL. */
export type Sql = <Row = never>(statement: string, ...values: Value[]) => Promise<Row[]>;

/** It must wait for nothing but `sql`, since others wait for it. */
export type Work<T> = (sql: Sql) => Promise<T>;

/** A fault of the database is `storage-failed`. What `work` throws passes through. */
export interface Driver {
  /** A statement that gives a row if the table `$1` exists. */
  readonly findTable: string;
  /** Runs `work` on a snapshot. */
  read<T>(work: Work<T>): Promise<T>;
  /** Runs `work` atomically and durably, while no other writer in any process runs. */
  write<T>(work: Work<T>): Promise<T>;
  /** Clears deleted shares out of the database's files, as far as it can. Never fails. */
  scrub(): Promise<void>;
  /** Call it when no transaction is under way. */
  close(): Promise<void>;
}

/** Keeps only the message of `reason`, since a driver's error may carry the connection string. */
export function storageFailed(reason: unknown): QuorateError {
  if (reason instanceof QuorateError) return reason;
  const { message, code } = reason as Partial<NodeJS.ErrnoException>;
  return new QuorateError(
    'storage-failed',
    `The issuer's database failed: ${[message, code].find(Boolean) ?? 'no reason given'}. Check storage.database, and that it is reachable and has free space.`,
  );
}

export function notInitialised(): QuorateError {
  return invalid(
    'storage.database holds no issuer yet. Run `quorate init` first, or correct the setting.',
  );
}

export function isPostgres(database: string): boolean {
  return /^postgres(ql)?:\/\//i.test(database);
}

/** `$1,$2`, with the numbers raised by `offset`. */
export function placeholders(length: number, offset: number): string {
  return Array.from({ length }, (_, index) => `$${offset + index + 1}`).join();
}

/** Adds a row, whose `values` are in the order of the table's columns. */
export async function insert(sql: Sql, table: string, ...values: Value[]): Promise<void> {
  await sql(`INSERT INTO ${table} VALUES (${placeholders(values.length, 0)})`, ...values);
}

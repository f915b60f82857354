// A backup is: "quorate-backup", version (1), the store's salt (16), a sealed empty value that tells
// a wrong secret from damage, and the sealed body. The body is the schema's version (u32) and then
// pages of rows until its end, each a length (u32) and gzipped JSON.

import type { KeyObject } from 'node:crypto';
import { isDeepStrictEqual, promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import type { StorageOptions } from '../types/options.js';
import type { Order } from '../types/order.js';
import { record } from './audit.js';
import { checkStorage, connect, Database } from './database.js';
import { insert, placeholders, type Driver, type Sql, type Value } from './driver.js';
import { readHead } from './epochs.js';
import { writeState } from './revocation-state.js';
import { checkVersion, LASTING_TABLES, migrate, PASSING_TABLES, SCHEMA_VERSION } from './schema.js';
import {
  cleanSecret,
  deriveKey,
  SALT_BYTES,
  seal,
  SEALING_BYTES,
  unseal,
  wrongSecret,
} from './sealing.js';

const MAGIC = Buffer.from('quorate-backup');
const VERSION = 1;
const SALT_AT = MAGIC.length + 1;
const CHECK_AT = SALT_AT + SALT_BYTES;
/** Enough to tell whose backup it is, and whether a secret opens it. */
export const HEADER_BYTES = CHECK_AT + SEALING_BYTES;
const CHECK_LABEL = `backup ${VERSION} check`;
const BODY_LABEL = `backup ${VERSION} body`;
const ROWS_PER_PAGE = 500;

type Row = Record<string, Value>;
type Cell = string | number | null | { base64: string };

interface Page {
  table: string;
  columns: string[];
  rows: Cell[][];
}

/** A snapshot of a node's store, encrypted under its secret. The node may be running. */
export async function backUp(storage: StorageOptions): Promise<Uint8Array> {
  const database = await Database.open(storage, false);
  try {
    return await snapshot(database);
  } finally {
    await database.driver.close();
  }
}

/** `database` must be a connection of its own, as this holds a transaction while it compresses. */
export async function snapshot(database: Database): Promise<Uint8Array> {
  const body = [u32(SCHEMA_VERSION)];
  await database.read(async (sql) => {
    for (const [table, key] of Object.entries(LASTING_TABLES)) {
      await sql('SAVEPOINT next_table');
      for await (const rows of readTable(sql, table, key)) {
        const kept = table === 'issuer_order' ? rows.flatMap(withoutRunState) : rows;
        body.push(...(await encodePage(table, kept)));
      }
      // Frees PostgreSQL's lock on the table. Erasing a share would wait for it, and all else for that.
      await sql('ROLLBACK TO SAVEPOINT next_table');
    }
  });
  return Buffer.concat([
    MAGIC,
    Uint8Array.of(VERSION),
    Buffer.from(database.salt, 'hex'),
    seal(database.key, CHECK_LABEL, new Uint8Array()),
    seal(database.key, BODY_LABEL, Buffer.concat(body)),
  ]);
}

export function isBackupOf({ salt }: Database, header: Uint8Array): boolean {
  return MAGIC.equals(header.subarray(0, MAGIC.length)) && saltOf(header) === salt;
}

/**
 * Gives a store that was rolled back the shares that only its backup still has, but none of an epoch
 * that it has left. Then says whether the backup has the same shares and newest certificate.
 */
export async function reconcile(
  database: Database,
  backup: Uint8Array | undefined,
): Promise<boolean> {
  if (backup) checkVersion('The backup', backup[MAGIC.length] ?? 0, VERSION);
  const body = backup && unsealBody(database.key, backup);
  const saved = { issuer_shares: [] as Row[], issuer_certificates: [] as Row[] };
  for (const { table, columns, rows } of body ? decodePages(body.subarray(4)) : []) {
    if (table === 'issuer_node') continue;
    if (table !== 'issuer_shares' && table !== 'issuer_certificates') break;
    for (const cells of rows)
      saved[table].push(
        Object.fromEntries(cells.map((cell, k) => [columns[k], toValue(cell)])) as Row,
      );
  }
  const compare = async (sql: Sql): Promise<{ lost: Row[]; isCurrent: boolean }> => {
    const head = await readHead(sql);
    const held = (await sql<Row>('SELECT digest FROM issuer_shares')).map(({ digest }) => digest);
    const digests = saved.issuer_shares.map(({ digest }) => digest);
    return {
      lost: saved.issuer_shares.filter(
        ({ epoch, digest }) =>
          !held.includes(digest) && (Number(epoch) > (head?.epoch ?? 0) || digest === head?.digest),
      ),
      isCurrent:
        saved.issuer_certificates.at(-1)?.digest === head?.digest &&
        isDeepStrictEqual(new Set(digests), new Set(held)),
    };
  };
  const { lost, isCurrent } = await database.read(compare);
  if (lost.length === 0) return isCurrent;
  await database.write(async (sql) => {
    for (const { digest = null, epoch = null, secret = null } of (await compare(sql)).lost)
      await insert(sql, 'issuer_shares', digest, epoch, secret);
    await writeState(sql, 'merged', 0);
  });
  return false;
}

/** Fills an empty or absent store, wholly or not at all. It needs the backed-up store's secret. */
export async function restore(storage: StorageOptions, backup: Uint8Array): Promise<void> {
  const { database, secret } = checkStorage(storage);
  const body = unsealBody(await checkHeader(secret, backup), backup);
  if (!body) throw damaged();
  const version = body.readUInt32BE(0);
  checkVersion("The backup's database", version);
  const driver = await connect(database, true);
  try {
    await driver.write(async (sql) => {
      await dropEmptyTables(driver, sql);
      await migrate(sql, 0, version);
      for (const page of decodePages(body.subarray(4))) await insertPage(sql, page);
      await migrate(sql, version);
      // Orders may have been signed since.
      await writeState(sql, 'merged', 0);
      await record(sql, 'restored', { epoch: (await readHead(sql))?.epoch });
    });
  } finally {
    await driver.close();
  }
}

/** Looks only at the first `HEADER_BYTES`, and gives the key to the rest. */
export async function checkHeader(secret: string, backup: Uint8Array): Promise<KeyObject> {
  if (!(backup instanceof Uint8Array) || !MAGIC.equals(backup.subarray(0, MAGIC.length))) {
    throw new QuorateError('malformed', 'This is not a file that `quorate backup` made.');
  }
  checkVersion('The backup', backup[MAGIC.length] ?? 0, VERSION);
  if (backup[MAGIC.length] !== VERSION || backup[CHECK_AT] !== 1 || backup.length < HEADER_BYTES)
    throw damaged();
  const key = await deriveKey(cleanSecret(secret), saltOf(backup));
  if (!unseal(key, CHECK_LABEL, backup.subarray(CHECK_AT, HEADER_BYTES)))
    throw wrongSecret('this backup');
  return key;
}

function unsealBody(key: KeyObject, backup: Uint8Array): Buffer | undefined {
  const body =
    backup[HEADER_BYTES] === 1 ? unseal(key, BODY_LABEL, backup.subarray(HEADER_BYTES)) : undefined;
  return body && Buffer.from(body.buffer);
}

function saltOf(backup: Uint8Array): string {
  return Buffer.from(backup.subarray(SALT_AT, CHECK_AT)).toString('hex');
}

function damaged(): QuorateError {
  return new QuorateError('damaged', 'The backup is cut short or altered. Use another copy.');
}

async function dropEmptyTables(driver: Driver, sql: Sql): Promise<void> {
  const tables = Object.keys(LASTING_TABLES);
  for (const table of [...tables, ...PASSING_TABLES]) {
    if ((await sql(driver.findTable, table)).length === 0) continue;
    if (tables.includes(table) && (await sql(`SELECT 1 FROM ${table} LIMIT 1`)).length > 0) {
      throw invalid(
        "storage.database already holds an issuer's data, which a restore never overwrites. Move it away, or name a new database.",
      );
    }
    await sql(`DROP TABLE ${table}`);
  }
}

async function* readTable(sql: Sql, table: string, key: readonly string[]): AsyncGenerator<Row[]> {
  const order = `ORDER BY ${key.join()} LIMIT ${ROWS_PER_PAGE}`;
  const next = `SELECT * FROM ${table} WHERE (${key.join()}) > (${placeholders(key.length, 0)}) ${order}`;
  let rows = await sql<Row>(`SELECT * FROM ${table} ${order}`);
  while (rows.length > 0) {
    yield rows;
    rows = await sql<Row>(next, ...key.map((column) => rows.at(-1)?.[column] ?? null));
  }
}

/** Keeps an operator's approval, but nothing that would start a ceremony after a restore. */
function withoutRunState(row: Row): Row[] {
  const { id, kind, proposal, fingerprint, state } = JSON.parse(row.body as string) as Order;
  if (!proposal) return [];
  const order = { id, kind, proposal, fingerprint, state: state === 'done' ? state : 'approved' };
  return [{ ...row, body: JSON.stringify(order) }];
}

async function encodePage(table: string, rows: Row[]): Promise<Uint8Array[]> {
  if (!rows[0]) return [];
  const toCell = (value: Value): Cell =>
    value instanceof Uint8Array ? { base64: Buffer.from(value).toString('base64') } : value;
  const page: Page = {
    table,
    columns: Object.keys(rows[0]),
    rows: rows.map((row) => Object.values(row).map(toCell)),
  };
  const packed = await promisify(gzip)(JSON.stringify(page));
  return [u32(packed.length), packed];
}

function* decodePages(bytes: Buffer): Generator<Page> {
  for (let at = 0; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    yield JSON.parse(gunzipSync(bytes.subarray(at + 4, end)).toString()) as Page;
    at = end;
  }
}

async function insertPage(sql: Sql, { table, columns, rows }: Page): Promise<void> {
  // Names cannot be parameters.
  if (!/^issuer_\w+$/.test(table) || !columns.every((column) => /^\w+$/.test(column))) {
    throw new QuorateError('damaged', 'The backup holds a table that no issuer has.');
  }
  const tuples = rows.map(
    (_, index) => `(${placeholders(columns.length, index * columns.length)})`,
  );
  await sql(
    `INSERT INTO ${table} (${columns.join()}) VALUES ${tuples.join()}`,
    ...rows.flat().map(toValue),
  );
}

function toValue(cell: Cell): Value {
  return cell !== null && typeof cell === 'object' ? Buffer.from(cell.base64, 'base64') : cell;
}

/** Big-endian, unlike the SDK's `Writer`. */
function u32(value: number): Uint8Array {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

// Opens the database of one node, and makes sure in each transaction that it still is that node's.

import { randomBytes, type KeyObject } from 'node:crypto';
import { resolve } from 'node:path';

import { IDENTITY_SEED_BYTES } from '@quorate/sdk/internal/boundary';

import { invalid } from '../errors.js';
import type { StorageOptions } from '../types/options.js';
import { insert, isPostgres, notInitialised, type Driver, type Sql, type Work } from './driver.js';
import { checkVersion, emptied, migrate, SCHEMA_VERSION, schemaVersion } from './schema.js';
import { cleanSecret, deriveKey, SALT_BYTES, seal, unseal, wrongSecret } from './sealing.js';

const SEED_LABEL = 'seed';

/** The salt is random, so it also tells one node's database from another's. */
interface NodeRow {
  salt: string;
  seed: Uint8Array;
}

export function checkStorage(storage: StorageOptions): StorageOptions {
  const { database, secret } = Object(storage) as Record<string, unknown>;
  const place = typeof database === 'string' ? database.trim() : '';
  const isMistaken = /^[\w+:-]{2,}:\/|^:memory:$|\0|\bpassword=/.test(place) && !isPostgres(place);
  if (place === '' || isMistaken) {
    throw invalid(
      'storage.database must be the path of a SQLite file, or a postgres:// connection string.',
    );
  }
  return { database: place, secret: cleanSecret(secret) };
}

/** Loads only the library that is needed. */
export async function connect(database: string | undefined, create: boolean): Promise<Driver> {
  if (database && isPostgres(database)) {
    return (await import('./postgres.js')).openPostgres(database);
  }
  return (await import('./sqlite.js')).openSqlite(database && resolve(database), create);
}

export class Database {
  private constructor(
    readonly driver: Driver,
    readonly key: KeyObject,
    private readonly node: NodeRow,
  ) {}

  static async open(storage: StorageOptions | undefined, create: boolean): Promise<Database> {
    const { database, secret } = storage === undefined ? {} : checkStorage(storage);
    const driver = await connect(database, create);
    try {
      let node = await driver.read((sql) => findNode(driver, sql));
      if (!node && !create) throw notInitialised();
      const salt = node?.salt ?? randomBytes(SALT_BYTES).toString('hex');
      let key = await deriveKey(secret, salt);
      node ??= await createNode(driver, key, salt);
      // Another process was first.
      if (node.salt !== salt) key = await deriveKey(secret, node.salt);

      const opened = new Database(driver, key, node);
      opened.seed().fill(0);
      if ((await driver.read((sql) => schemaVersion(driver, sql))) < SCHEMA_VERSION) {
        await driver.write(async (sql) => migrate(sql, await schemaVersion(driver, sql)));
      }
      return opened;
    } catch (error) {
      await driver.close();
      throw error;
    }
  }

  get salt(): string {
    return this.node.salt;
  }

  seed(): Uint8Array {
    const seed = unseal(this.key, SEED_LABEL, this.node.seed);
    if (!seed) throw wrongSecret("the issuer's database");
    return seed;
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.driver.read((sql) => this.#ifOurs(sql, work));
  }

  write<T>(work: Work<T>): Promise<T> {
    return this.driver.write((sql) => this.#ifOurs(sql, work));
  }

  async #ifOurs<T>(sql: Sql, work: Work<T>): Promise<T> {
    const [row] = await sql<{ version: number | null }>(
      'SELECT (SELECT max(version) FROM issuer_migrations) AS version FROM issuer_node WHERE salt = $1',
      this.salt,
    );
    if (!row?.version) throw emptied();
    checkVersion("The issuer's database", row.version);
    return work(sql);
  }
}

async function findNode(driver: Driver, sql: Sql): Promise<NodeRow | undefined> {
  if ((await schemaVersion(driver, sql)) === 0) return undefined;
  const [node] = await sql<NodeRow>('SELECT salt, seed FROM issuer_node');
  // The tables and this row are made together. A new identity would hide the loss.
  if (!node) throw emptied();
  return node;
}

async function createNode(driver: Driver, key: KeyObject, salt: string): Promise<NodeRow> {
  const plain = randomBytes(IDENTITY_SEED_BYTES);
  const seed = seal(key, SEED_LABEL, plain);
  plain.fill(0);
  const node = await driver.write(async (sql) => {
    const existing = await findNode(driver, sql);
    if (existing) return existing;
    await migrate(sql, 0);
    await insert(sql, 'issuer_node', salt, seed);
    await sql("INSERT INTO issuer_counts VALUES ('bbs', 0), ('bbs-plus', 0), ('vrf', 0)");
    return { salt, seed };
  });
  // Moves the row out of SQLite's log, so that it goes missing if the main file is overwritten.
  await driver.scrub();
  return node;
}

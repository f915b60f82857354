import { existsSync, statSync } from 'node:fs';

import type { CommitteeFile } from '@quorate/sdk';
import { decodeCommitteeFile } from '@quorate/sdk/internal/protocol';

import { invalid } from '../../errors.js';
import { isPostgres } from '../../store/driver.js';
import { SHORTEST_SECRET } from '../../store/sealing.js';
import { openStore, type Store } from '../../store/store.js';
import type { StorageOptions } from '../../types/options.js';
import type { IssuerStatus } from '../../types/status.js';
import { MAX_BYTES, readText } from '../io/files.js';
import type { Config } from './config.js';
import { issuerModule } from '../../wasm.js';

/** A running replica reports at least every five seconds. */
const STALE_REPORT = 10_000;

export function hasSecret({ storage }: Config): boolean {
  return Boolean(process.env.QUORATE_SECRET) || existsSync(storage.secretFile);
}

export async function storageOf(config: Config): Promise<StorageOptions> {
  const { database, secretFile, backup } = config.storage;
  if (!hasSecret(config)) {
    throw invalid(`The secret ${secretFile} is missing. Put it back, or set QUORATE_SECRET.`);
  }
  const given = process.env.QUORATE_SECRET;
  const secret = (given || (await readText(secretFile, MAX_BYTES.small))).trim();
  if (secret.length < SHORTEST_SECRET) {
    const place = given ? 'QUORATE_SECRET' : secretFile;
    throw invalid(`The secret in ${place} must have at least ${SHORTEST_SECRET} characters.`);
  }
  return { database, secret, backup };
}

export function secretWarnings({ storage: { secretFile } }: Config): string[] {
  if (process.env.QUORATE_SECRET || process.platform === 'win32') return [];
  return statSync(secretFile).mode & 0o004
    ? [`Every user of this machine may read ${secretFile}. Run chmod 600 on it.`]
    : [];
}

/** Never creates a store: a mistyped path must not turn into a node with a new identity. */
export async function withStore<T>(config: Config, work: (store: Store) => Promise<T>): Promise<T> {
  const { database } = config.storage;
  if (!isPostgres(database) && !existsSync(database)) {
    throw invalid(
      `There is no database ${database}. Run "quorate init" for a new node, or "quorate restore" for an old one.`,
    );
  }
  const store = await openStore(await storageOf(config), { create: false });
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export async function committeeOf(store: Store): Promise<CommitteeFile | undefined> {
  const head = (await store.tip()).at(-1);
  return head && decodeCommitteeFile(issuerModule, head.certificate);
}

export async function requireCommittee(store: Store): Promise<CommitteeFile> {
  const file = await committeeOf(store);
  if (file) return file;
  throw invalid('This node belongs to no committee yet. "quorate status" shows the next step.');
}

export async function runningReplicas(store: Store): Promise<IssuerStatus[]> {
  const reports = await store.reports();
  return reports.filter(({ time }) => Date.now() - time < STALE_REPORT).map(({ status }) => status);
}

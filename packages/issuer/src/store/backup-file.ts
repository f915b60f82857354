// Backups on disk.

import { open, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { fileError, OWNER_ONLY, replaceFile } from '../files.js';
import type { StorageOptions } from '../types/options.js';
import { checkHeader, HEADER_BYTES, isBackupOf, reconcile, snapshot } from './backup.js';
import { Database } from './database.js';

/** A backup is sealed in one piece, and Node's ciphers take no more. */
const MAX_BYTES = 2 ** 31 - 1;

/** Reads no more than the header of a file that `secret` does not open. */
export function readBackup(path: string, secret: string): Promise<Buffer> {
  return readChecked(path, (header) => checkHeader(secret, header));
}

/**
 * Makes the file at `path` hold the store's newest certificate and exactly its shares, durably. It
 * may be the last copy of a key, so only a backup of this node is replaced, and only once the store
 * has every share in it that is still of use. If it `isDue`, it is rewritten for its other rows.
 */
export async function renewBackup(
  storage: StorageOptions,
  path: string,
  isDue: boolean,
): Promise<void> {
  const database = await Database.open(storage, false);
  try {
    const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw fileError('write', path, error);
    });
    const expectOurs = (header: Buffer): void => {
      if (!isBackupOf(database, header)) throw foreign(path);
    };
    if (found && !found.isFile()) throw foreign(path);
    const old = found?.size ? await readChecked(path, expectOurs) : undefined;
    const isCurrent = (await reconcile(database, old)) && !isDue;
    const contents = isCurrent ? undefined : await snapshot(database);
    await makeDurable(path, contents).catch((error: unknown) => {
      throw fileError('write', path, error);
    });
  } finally {
    await database.driver.close();
  }
}

function foreign(path: string): QuorateError {
  return new QuorateError(
    'storage-failed',
    `${path} is no backup of this node, and is never overwritten. Restore it, move it away, or change storage.backup.`,
  );
}

async function readChecked(path: string, check: (header: Buffer) => unknown): Promise<Buffer> {
  let file;
  try {
    file = await open(path);
    const header = Buffer.alloc(HEADER_BYTES);
    let length = 0;
    // A pipe may give less than was asked for.
    for (let got = 1; got > 0 && length < HEADER_BYTES; length += got)
      got = (await file.read(header, length, HEADER_BYTES - length)).bytesRead;
    await check(header.subarray(0, length));
    if ((await file.stat()).size > MAX_BYTES)
      throw new QuorateError('limit-exceeded', `${path} is larger than 2 GiB, and no backup is.`);
    return Buffer.concat([header.subarray(0, length), await file.readFile()]);
  } catch (error) {
    throw fileError('read', path, error);
  } finally {
    await file?.close();
  }
}

/** A file that is current may be there from a try whose sync failed. */
async function makeDurable(path: string, contents: Uint8Array | undefined): Promise<void> {
  const target = await behindLink(path);
  // It makes no folder: a missing one may be a volume that is not mounted. The temporary name
  // is always the same, so that shares that a crash left there go with the next write.
  if (contents) await replaceFile(target, contents, OWNER_ONLY, `${target}.tmp`);
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(target));
  await folder.sync().finally(() => folder.close());
}

/** Renaming onto a link would put the backup on the link's disk. Its target may not exist yet. */
async function behindLink(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : behindLink(resolve(await realpath(dirname(path)), link));
}

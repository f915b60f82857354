import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readlink, realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { lock } from 'proper-lockfile';

import { throwIfAborted } from '../runtime/abort.js';
import { invalid } from '../runtime/errors.js';
import { checkSize, MAX_WALLET } from './limits.js';
import { sameBlob, storing, type WalletStore } from './store.js';

/** A lock that its holder has not refreshed for this long is taken over. */
const STALE_MS = 2000;
const PATIENCE_MS = 30_000;
const POLL_MS = 10;
const TEMPORARY_SUFFIX = /^\.[0-9a-f-]{36}\.tmp$/;

// Node ignores this signal, so that a write past the limit on file size merely fails. The exit hook
// of proper-lockfile makes it fatal unless somebody else listens.
process.on('SIGXFSZ', () => undefined);

/** A store in one file that only its owner can read. Several processes may share it. */
export function fileStore(path: string | URL): WalletStore {
  const given = path instanceof URL && path.protocol === 'file:' ? fileURLToPath(path) : path;
  if (typeof given !== 'string' || given === '')
    throw invalid('fileStore takes the path of a file.');
  const absolute = resolve(given);
  return {
    read: () => storing(`read ${absolute}`, () => read(absolute)),
    replace: (expected, next, signal) =>
      storing(`save ${absolute}`, async () => {
        const file = await locate(absolute);
        const release = await acquire(file, signal);
        try {
          return await compareAndSwap(file, expected, next);
        } finally {
          // The outcome stands either way, and a lock left behind goes stale.
          await release().catch(() => undefined);
        }
      }),
  };
}

async function read(file: string): Promise<Uint8Array | undefined> {
  const handle = await unless(['ENOENT'], open(file, 'r'));
  if (handle === undefined) return undefined;
  try {
    checkSize((await handle.stat()).size, MAX_WALLET, file, 'It is not a wallet: check the path.');
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}

/** Follows links, even to a file that is yet to be written, and creates that file's folder. */
async function locate(path: string): Promise<string> {
  const existing = await unless(['ENOENT'], realpath(path));
  if (existing !== undefined) return existing;
  const created = await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // A new folder is durable only once its parent is.
  for (let each = dirname(path); created && each.startsWith(created); each = dirname(each)) {
    await syncFolder(dirname(each));
  }
  const folder = await realpath(dirname(path));
  const target = await unless(['ENOENT', 'EINVAL'], readlink(path));
  return target === undefined ? join(folder, basename(path)) : locate(resolve(folder, target));
}

async function acquire(file: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  // `compareAndSwap` is safe even if the lock is lost.
  const options = { realpath: false, stale: STALE_MS, onCompromised: () => undefined };
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    throwIfAborted(signal);
    // ENOENT: another process took the same stale lock over at the same moment.
    const release = await unless(['ELOCKED', 'ENOENT'], lock(file, options));
    if (release !== undefined) return release;
    await sleep(Math.random() * POLL_MS);
  }
  throw new Error(`another process has held ${file}.lock for ${PATIENCE_MS / 1000} seconds`);
}

/**
 * A suspended process can wake up believing that it still holds the lock. So each writer makes its
 * temporary file, then deletes all others, then compares. Of two writers that overlap, one therefore
 * finds its file gone or sees the other's write. This also clears what a killed writer left.
 */
async function compareAndSwap(
  file: string,
  expected: Uint8Array | undefined,
  next: Uint8Array,
): Promise<boolean> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  const handle = await open(temporary, 'wx', 0o600);
  try {
    try {
      await removeOtherTemporaries(file, temporary);
      if (!sameBlob(await read(file), expected)) return false;
      await handle.writeFile(next);
      await handle.sync();
    } finally {
      await handle.close();
    }
    const renaming = rename(temporary, file).then(() => true);
    if (!(await unless(['ENOENT'], renaming))) return false;
    await syncFolder(dirname(file));
    return true;
  } finally {
    await rm(temporary, { force: true });
  }
}

async function removeOtherTemporaries(file: string, own: string): Promise<void> {
  for (const name of await readdir(dirname(file))) {
    const path = join(dirname(file), name);
    const isTemporary = path.startsWith(file) && TEMPORARY_SUFFIX.test(path.slice(file.length));
    if (isTemporary && path !== own) await rm(path, { force: true });
  }
}

async function syncFolder(folder: string): Promise<void> {
  // Windows and some network file systems cannot sync a folder.
  const unsupported = ['EISDIR', 'EPERM', 'EINVAL', 'ENOTSUP'];
  const handle = await unless(unsupported, open(folder, 'r'));
  if (handle !== undefined) await unless(unsupported, handle.sync()).finally(() => handle.close());
}

/** The result of `operation`, or `undefined` if it fails with one of these codes. */
async function unless<T>(codes: readonly string[], operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

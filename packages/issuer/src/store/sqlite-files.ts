// The files of a SQLite store. Nothing here opens one that exists: closing it again would drop the
// POSIX locks that SQLite holds on it.

import { mkdirSync, realpathSync, statSync, writeFileSync, type BigIntStats } from 'node:fs';
import { dirname } from 'node:path';

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import { notInitialised } from './driver.js';

const filesOf = (path: string): string[] => [path, `${path}-wal`, `${path}-shm`];
const stat = (path: string): BigIntStats | undefined =>
  statSync(path, { bigint: true, throwIfNoEntry: false });
const quoted = (path: string): string => `'${path.replaceAll("'", `'\\''`)}'`;

/** Gives the real path of a file that only its owner can read. SQLite copies its mode to the rest. */
export function privateFile(path: string, create: boolean): string {
  if (!stat(path)) {
    if (!create) throw notInitialised();
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  const real = realpathSync(path);
  if (!statSync(real).isFile()) {
    throw invalid(`storage.database must name a file: ${real}`);
  }
  const exposed = filesOf(real).filter((file) => (stat(file)?.mode ?? 0n) & 0o077n);
  // Windows has no such modes.
  if (exposed.length > 0 && process.platform !== 'win32') {
    throw new QuorateError(
      'storage-failed',
      `Other users have access to the issuer's database. Run: chmod 600 ${exposed.map(quoted).join(' ')}`,
    );
  }
  return real;
}

/**
 * SQLite goes on writing to files that have been deleted. The function given back throws if that
 * has happened, and calls `onWritten` if the main file has changed in place.
 */
export function watchFiles(path: string, onWritten: () => void): () => void {
  const files = filesOf(path);
  let before = files.map(stat);
  return () => {
    const now = files.map(stat);
    const areSame = now.every(
      (file, index) => file && file.ino === before[index]?.ino && file.dev === before[index].dev,
    );
    // The main file never shrinks, so a smaller one is a copy that was written over it.
    if (!areSame || (now[0]?.size ?? 0n) < (before[0]?.size ?? 0n)) {
      throw new QuorateError(
        'storage-failed',
        `${path}, or its -wal or -shm file, was deleted or replaced while in use. Stop the issuer, and put the files back or restore a backup.`,
      );
    }
    if (now[0]?.mtimeNs !== before[0]?.mtimeNs) onWritten();
    before = now;
  };
}

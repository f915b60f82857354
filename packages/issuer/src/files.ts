import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';

import { QuorateError } from '@quorate/sdk/internal/runtime';

export const OWNER_ONLY = 0o600;

const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such folder',
  EACCES: 'this user has no permission',
  EISDIR: 'it is a folder',
  EEXIST: 'it exists already',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

export function fileError(verb: 'read' | 'write', path: string, cause: unknown): QuorateError {
  if (cause instanceof QuorateError) return cause;
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const reason = REASONS[code] ?? message;
  return new QuorateError('storage-failed', `Cannot ${verb} ${path}: ${reason}.`, { cause });
}

/** A reader sees the old contents or the new, and never a part. */
export async function replaceFile(
  path: string,
  contents: string | Uint8Array,
  mode?: number,
  temporary = `${path}.${randomUUID()}.tmp`,
): Promise<void> {
  try {
    await rm(temporary, { force: true });
    await writeFile(temporary, contents, { flag: 'wx', flush: true, mode });
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw fileError('write', path, error);
  }
}

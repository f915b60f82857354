import { QuorateError } from '@quorate/sdk/internal/runtime';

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

import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

import { QuorateError } from '@quorate/sdk/internal';

import { invalid } from '../errors.js';

const MAX_TEXT_BYTES = 4 << 20;
export const OWNER_ONLY = 0o600;
const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'this user has no permission',
  EISDIR: 'it is a folder',
  EEXIST: 'it exists already',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

export function fileError(verb: 'read' | 'write', path: string, cause: unknown): QuorateError {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const reason = REASONS[code] ?? message;
  return new QuorateError('storage-failed', `Cannot ${verb} ${path}: ${reason}.`, { cause });
}

/** Reads UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell saves it. */
export async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_TEXT_BYTES })).catch(
    (error: unknown) => {
      throw fileError('read', path, error);
    },
  );
  if (bytes.length > MAX_TEXT_BYTES)
    throw invalid(`${path} is larger than 4 MiB. Check that it is the right file.`);
  const mark = bytes.toString('hex', 0, 2);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw invalid(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export async function readJson(path: string, what: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text.trim());
  } catch {
    // The parser's message quotes the text, which could be a secret passed by mistake.
    throw invalid(`${path} is not JSON. Pass ${what} as it was written, whole and unchanged.`);
  }
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Fails if the file exists. */
export async function createFile(
  path: string,
  contents: string | Uint8Array,
  mode?: number,
): Promise<void> {
  await writeFile(path, contents, { flag: 'wx', flush: true, mode }).catch(
    async (error: NodeJS.ErrnoException) => {
      if (error.syscall !== 'open') await rm(path, { force: true });
      throw fileError('write', path, error);
    },
  );
}

/** A reader sees the old contents or the new, and never a part. */
export async function replaceFile(
  path: string,
  contents: string | Uint8Array,
  mode?: number,
): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, contents, { flag: 'wx', flush: true, mode });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw fileError('write', path, error);
  }
}

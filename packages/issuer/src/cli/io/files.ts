import { createReadStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

import { decodeText, parseJson, QuorateError, whyNotJson } from '@quorate/sdk/internal/runtime';

import { invalid } from '../../errors.js';
import { fileError } from '../../files.js';

/** The most bytes of each kind of file, with room for UTF-16 and generous white space. */
export const MAX_BYTES = {
  /** A secret, or a card with its 8 addresses. */
  small: 64 << 10,
  /** A configuration with 64 KiB of definitions, a key set, or a chain of TLS certificates. */
  usual: 1 << 20,
  /** A committee file of up to 1 MiB, or a proposal, which holds one and as much again. */
  large: 4 << 20,
};
/** That of a proposal, which is the largest. */
const JSON_SHAPE = { depth: 12, values: 1 << 17 };

/** Reads UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell saves it. */
export async function readText(path: string, limit: number = MAX_BYTES.usual): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: limit })).catch((error: unknown) => {
    throw fileError('read', path, error);
  });
  if (bytes.length > limit)
    throw invalid(`${path} is larger than ${limit >> 10} KiB. Check that it is the right file.`);
  const text = decodeText(bytes);
  // A key is derived from the secret, so even one of several lines must read the same everywhere.
  if (!text.includes('\ufffd')) return text.replace(/\r\n?/g, '\n');
  throw invalid(`${path} is not UTF-8 text. If it is the right file, save it as UTF-8.`);
}

export async function readJson(
  path: string,
  what: string,
  limit: number = MAX_BYTES.usual,
): Promise<unknown> {
  const [text, limits] = [await readText(path, limit), { ...JSON_SHAPE, length: limit }];
  const value = parseJson(text, limits, path);
  if (value !== undefined) return value;
  throw invalid(
    `${path} is not JSON of the right kind. ${whyNotJson(text, limits)} Pass ${what} as it was written.`,
  );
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

/** Puts the name of the file at fault before the message of whatever `work` throws. */
export async function inFile<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    throw new QuorateError(error.code, `${file}: ${error.message}`, { cause: error });
  }
}

import { overLimit } from '../runtime/errors.js';
import type { JsonLimits } from '../runtime/json.js';

const MIB = 1024 * 1024;

/** The most bytes that an encrypted wallet may take. */
export const MAX_WALLET = 32 * MIB;
/** Room for the largest wallet as base64 in UTF-16, with its lines indented. */
export const MAX_BACKUP = 4 * MAX_WALLET;
/** The largest wallet as base64, and a megabyte of words around it. */
export const MAX_BACKUP_DIGITS = Math.ceil((4 / 3) * MAX_WALLET) + MIB;
/** A full set of the widest credentials has under a million values, and a swap's values are long. */
export const CONTENTS_LIMITS: JsonLimits = { length: MAX_WALLET, depth: 16, values: 2 ** 21 };

export function checkSize(size: number, limit: number, subject: string, remedy: string): void {
  if (size <= limit) return;
  throw overLimit(`${subject} is over ${limit / MIB} MiB. ${remedy}`);
}

import { QuorateError } from '../errors.js';

const MIB = 1024 * 1024;

/** The most bytes that an encrypted wallet may take. */
export const MAX_WALLET = 32 * MIB;
/** Room for the largest wallet as base64 in UTF-16, with its lines indented. */
export const MAX_BACKUP = 4 * MAX_WALLET;

export function checkSize(size: number, limit: number, subject: string, remedy: string): void {
  if (size <= limit) return;
  throw new QuorateError('limit-exceeded', `${subject} is over ${limit / MIB} MiB. ${remedy}`);
}

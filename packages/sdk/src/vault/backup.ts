// An envelope as text: base64 without padding, between two marker lines.

import { base64 } from '@scure/base';

import { isBytes } from '../runtime/bytes.js';
import { invalid, overLimit } from '../runtime/errors.js';
import { damaged } from './envelope.js';
import { checkSize, MAX_BACKUP, MAX_BACKUP_DIGITS } from './limits.js';

// No dashes, which word processors and chat programs rewrite.
const BEGIN = 'BEGIN QUORATE WALLET BACKUP';
const END = 'END QUORATE WALLET BACKUP';

export function toBackup(blob: Uint8Array): string {
  const lines = base64.encode(blob).match(/[^=]{1,64}/g) ?? [];
  return [BEGIN, ...lines, END, ''].join('\n');
}

/** Ignores text around the markers. The envelope's checksum catches any digit lost or gained. */
export function fromBackup(backup: string | Uint8Array): Uint8Array {
  if (typeof backup !== 'string' && !isBytes(backup)) {
    const message =
      'backup must be the text from export(), or the bytes of its file as a Uint8Array.';
    throw invalid(message);
  }
  checkSize(backup.length, MAX_BACKUP, 'The backup', 'Check that it is the right file.');
  const text = digitsOf(backup);
  const [, rest, another] = text.split(digitsOf(BEGIN), 3);
  if (rest === undefined) throw damaged('backup', `lacks its first line, "${BEGIN}"`);
  if (another !== undefined) throw invalid('The text holds several backups. Give one at a time.');
  const length = rest.indexOf(digitsOf(END));
  if (length < 0) throw damaged('backup', `lacks its last line, "${END}"`);
  try {
    return base64.decode(rest.slice(0, length).padEnd(4 * Math.ceil(length / 4), '='));
  } catch {
    throw damaged('backup', 'has lost or gained characters');
  }
}

/**
 * Drops white space, quoting marks, byte order marks and the zero bytes of UTF-16 alike. It makes no
 * string of the whole, since a wrong file could then fill the heap.
 */
function digitsOf(source: string | Uint8Array): string {
  const isDigit = Uint8Array.from({ length: 128 }, (_, unit) =>
    Number(/[A-Za-z0-9+/]/.test(String.fromCharCode(unit))),
  );
  const digits = new Uint8Array(Math.min(source.length, MAX_BACKUP_DIGITS));
  let count = 0;
  for (let at = 0; at < source.length; at++) {
    const unit = typeof source === 'string' ? source.charCodeAt(at) : (source[at] as number);
    if (unit >= isDigit.length || !isDigit[unit]) continue;
    if (count === digits.length) {
      const message =
        'The backup holds more than the largest wallet. Check that it is the right file.';
      throw overLimit(message);
    }
    digits[count++] = unit;
  }
  return new TextDecoder().decode(digits.subarray(0, count));
}

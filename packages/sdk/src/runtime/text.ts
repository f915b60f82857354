// Bytes as text, and text files as bytes. None of this is for secrets: time varies.

import { legacyHookDecode } from '@exodus/bytes/encoding-browser.js';
import { base64urlnopad, hex, type BytesCoder } from '@scure/base';

import { wrongType } from './bytes.js';
import { QuorateError } from './errors.js';

export const toHex = (bytes: Uint8Array): string => hex.encode(bytes);

/** Reads hex in either case, ignoring white space around it. */
export const fromHex = (text: string, name = 'The text'): Uint8Array<ArrayBuffer> =>
  decode(hex, text, name, 'pairs of hex digits');

/** Writes base64url without padding (RFC 4648, section 5). */
export const toBase64Url = (bytes: Uint8Array): string => base64urlnopad.encode(bytes);

/** Reads only what `toBase64Url` writes, ignoring white space around it. */
export const fromBase64Url = (text: string, name = 'The text'): Uint8Array<ArrayBuffer> =>
  decode(base64urlnopad, text, name, 'base64url without padding');

/** UTF-8, or UTF-16 with a byte order mark, as editors and PowerShell save it. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);

function decode(
  coder: BytesCoder,
  text: unknown,
  name: string,
  form: string,
): Uint8Array<ArrayBuffer> {
  if (typeof text !== 'string') throw wrongType(name, 'a string', text);
  try {
    return coder.decode(text.trim()) as Uint8Array<ArrayBuffer>;
  } catch {
    // The library's message may quote the text.
    throw new QuorateError('malformed', `${name} must be ${form}.`);
  }
}

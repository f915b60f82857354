// Checks arguments. Limits apply here because WebAssembly memory never shrinks.

import { expectAtMost, truncated } from '../runtime/bytes.js';

const MAX_MESSAGE_BYTES = 2 ** 24;
/** Longer than any key or signature. */
const OVERLONG = 4096;

export function field(value: unknown, name: string): Uint8Array {
  return truncated(OVERLONG, value, name);
}

export function expectMessage(value: unknown): Uint8Array {
  return expectAtMost(MAX_MESSAGE_BYTES, value, 'message');
}

// Checks and copies arguments. Each call copies them before it first waits, so that the caller may
// reuse or wipe them at once. Limits apply here because WebAssembly memory never shrinks.

import { copyAtMost, expectBytes, optionalBytes } from '../runtime/bytes.js';

const MAX_MESSAGE_BYTES = 2 ** 24;
/** Longer than any key or signature. */
const OVERLONG = 4096;

/** Of an overlong key or signature, Rust needs only enough to refuse it. */
export function copy(value: unknown, name: string): Uint8Array {
  return new Uint8Array(expectBytes(value, name).subarray(0, OVERLONG));
}

export function copyMessage(value: unknown): Uint8Array {
  return copyAtMost(MAX_MESSAGE_BYTES, value, 'message');
}

export function copyContext(value: unknown): Uint8Array {
  return copy(optionalBytes(value, 'context'), 'context');
}

/** Lends `use` a copy of the secret key, and wipes it afterwards. */
export async function withSecretKey<T>(
  value: unknown,
  use: (secretKey: Uint8Array) => Promise<T>,
): Promise<T> {
  const secretKey = copy(value, 'secretKey');
  try {
    return await use(secretKey);
  } finally {
    secretKey.fill(0);
  }
}

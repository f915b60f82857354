// Checks and copies arguments. Each call copies them before it first waits, so that the caller may
// reuse or wipe them at once. Limits apply here because WebAssembly memory never shrinks.

import { copyAtMost, expectBytes, expectBytesList, expectOptions } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { Writer } from '../runtime/wire.js';

/** In the order of their codes; the first is the default. */
export const CURVES = ['secp256k1', 'P-256'] as const;

/** A supported curve. */
export type Curve = (typeof CURVES)[number];

const MAX_CONTEXT_BYTES = 2 ** 20;
const MAX_COUNTERPARTIES = 10_000;
/** Longer than any key, statement, signature or stored lock. */
export const OVERLONG = 1024;

// One list for all calls, so that one object can be spread into each; misspellings still fail.
const KNOWN_OPTIONS = [
  'curve',
  'context',
  'statement',
  'witness',
  'secretKey',
  'publicKey',
  'counterparties',
  'binding',
  'stored',
  'lock',
  'digest',
  'selfContained',
  'preSignature',
  'signature',
];

export function known<T>(options: T): T {
  return expectOptions(options, 'options', KNOWN_OPTIONS);
}

export function curveCode(curve: unknown): number | undefined {
  if (curve === undefined) return undefined;
  const code = CURVES.findIndex((name) => name === curve);
  if (code >= 0) return code;
  throw new QuorateError('invalid-argument', `curve must be '${CURVES.join("' or '")}'.`);
}

/** Of an overlong value, Rust needs only enough to refuse it. */
export function copy(value: unknown, name: string): Uint8Array {
  const bytes = expectBytes(value, name);
  return new Uint8Array(bytes.length > OVERLONG ? bytes.subarray(0, OVERLONG) : bytes);
}

export function copyOptional(value: unknown, name: string): Uint8Array | undefined {
  return value === undefined ? undefined : copy(value, name);
}

export function copyContext(value: unknown): Uint8Array {
  return copyAtMost(MAX_CONTEXT_BYTES, value, 'context');
}

export function encodeCounterparties(value: unknown): Uint8Array {
  if (Array.isArray(value) && value.length > MAX_COUNTERPARTIES) {
    const message = `counterparties has ${value.length} entries, and the limit is ${MAX_COUNTERPARTIES}. Split the batch.`;
    throw new QuorateError('limit-exceeded', message);
  }
  const keys = expectBytesList(value, 'counterparties');
  return new Writer().list(keys, (list, key) => list.bytes(key.subarray(0, OVERLONG))).finish();
}

/** Whichever of the two secrets was given, and whether it is the witness. */
export function copySecret(options: {
  secretKey?: unknown;
  witness?: unknown;
}): [secret: Uint8Array | undefined, isWitness: boolean] {
  const { secretKey, witness } = options;
  if (witness === undefined) return [copyOptional(secretKey, 'secretKey'), false];
  if (secretKey === undefined) return [copy(witness, 'witness'), true];
  throw new QuorateError('invalid-argument', 'Pass secretKey or witness, not both.');
}

// Checks arguments. Limits apply here because WebAssembly memory never shrinks.

import { CURVES, type Curve, type KnownSecret } from '../generated/types.js';
import {
  checkLimit,
  expectAtMost,
  expectBytesList,
  expectOptions,
  optionalChoice,
  truncated,
} from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';

export type { Curve };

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

// The same for the DLC and Schnorr schemes. It has no `curve`, since they exist only on secp256k1.
const KNOWN_WITH_POINT = [
  'secretKey',
  'publicKey',
  'digest',
  'point',
  'witness',
  'preSignature',
  'signature',
];

export function knownWithPoint<T>(options: T): T {
  return expectOptions(options, 'options', KNOWN_WITH_POINT);
}

export function optionalCurve(curve: unknown): Curve | undefined {
  return optionalChoice(CURVES, curve, 'curve');
}

export function field(value: unknown, name: string): Uint8Array {
  return truncated(OVERLONG, value, name);
}

export function optionalField(value: unknown, name: string): Uint8Array | undefined {
  return value === undefined ? undefined : field(value, name);
}

export function expectContext(value: unknown): Uint8Array {
  return expectAtMost(MAX_CONTEXT_BYTES, value, 'context');
}

export function expectCounterparties(value: unknown): Uint8Array[] {
  if (Array.isArray(value))
    checkLimit(value.length, MAX_COUNTERPARTIES, 'counterparties', 'entries', 'Split the batch.');
  return expectBytesList(value, 'counterparties').map((key) => key.subarray(0, OVERLONG));
}

/** Whichever of the two secrets was given. */
export function optionalSecret(options: {
  secretKey?: unknown;
  witness?: unknown;
}): KnownSecret | undefined {
  const { secretKey, witness } = options;
  if (secretKey !== undefined && witness !== undefined)
    throw invalid('Pass secretKey or witness, not both.');
  const secret = optionalField(secretKey, 'secretKey') ?? optionalField(witness, 'witness');
  return secret && { secret, isWitness: witness !== undefined };
}

// Checks and encodes the arguments that every call on raw messages takes. The limits are applied
// here so that oversized input is refused before it is copied: WebAssembly memory never shrinks.

import { expectBytesList, expectPositions, optionalBytes } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { Writer } from '../runtime/wire.js';

// In the order of their codes; the first is the default.
export const SCHEMES = ['bbs', 'bbs-plus'] as const;
export const SUITES = ['BLS12-381-SHA-256', 'BLS12-381-SHAKE-256'] as const;

/** CFRG BBS, whose signature is (A, e), or BBS+, whose signature is (A, e, s). */
export type Scheme = (typeof SCHEMES)[number];
/** A ciphersuite of the CFRG draft. */
export type Suite = (typeof SUITES)[number];

export const MAX_MESSAGES = 2048;
/** For all the messages of one call together. */
const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const MAX_HEADER_BYTES = 2 ** 20;
const MAX_PROOFS = 1024;
/** For all the entries of one batch together. The largest single entry fits. */
const MAX_BATCH_BYTES = 32 * 2 ** 20;

export function schemeCode(scheme: unknown): number {
  return code(SCHEMES, scheme, 'scheme');
}

export function suiteCode(suite: unknown): number {
  return code(SUITES, suite, 'suite');
}

function code(choices: readonly string[], value: unknown, name: string): number {
  const index = value === undefined ? 0 : choices.findIndex((choice) => choice === value);
  if (index >= 0) return index;
  throw new QuorateError('invalid-argument', `${name} must be '${choices.join("' or '")}'.`);
}

/** A header or presentation header. An absent one is empty. */
export function expectHeader(value: unknown, name = 'header'): Uint8Array {
  const header = optionalBytes(value, name);
  limit(header.length, MAX_HEADER_BYTES, name, 'bytes', 'Pass a hash of it instead.');
  return header;
}

function expectMessages(value: unknown, name = 'messages'): Uint8Array[] {
  if (Array.isArray(value)) limitCount(value.length, name);
  const messages = expectBytesList(value, name);
  limitTotalBytes(messages, name);
  return messages;
}

/** The messages as a list of fields of variable length. */
export function encodeMessages(value: unknown): Uint8Array {
  return new Writer().list(expectMessages(value), (list, message) => list.bytes(message)).finish();
}

/** Positions as a list of counts, in the order given. An absent list is empty. */
export function encodePositions(value: unknown, name: string): Uint8Array {
  if (Array.isArray(value)) limitCount(value.length, name);
  const positions = value === undefined ? [] : expectPositions(value, name);
  return new Writer().list(positions, (list, position) => list.count(position)).finish();
}

/** A Map from position to message as a list of both. An absent map is empty. */
export function encodeDisclosed(value: unknown = new Map()): Uint8Array {
  if (!isMap(value)) {
    const message = 'disclosed must be a Map from position to message: new Map([[0, message]]).';
    throw new QuorateError('invalid-argument', message);
  }
  limitCount(value.size, 'disclosed');
  const positions = expectPositions([...value.keys()], 'disclosed.keys()');
  const messages = expectMessages([...value.values()], 'disclosed.values()');
  const writer = new Writer().count(positions.length);
  messages.forEach((message, index) => writer.count(positions[index] as number).bytes(message));
  return writer.finish();
}

/** A list whose entries are the fields that `encode` gives for each item. */
export function encodeBatch<T>(
  proofs: readonly T[],
  encode: (item: T) => Uint8Array[],
): Uint8Array {
  if (!Array.isArray(proofs)) {
    const message = 'proofs must be an array, with the options of verifyProof for each proof.';
    throw new QuorateError('invalid-argument', message);
  }
  const remedy = 'Verify them in several calls.';
  limit(proofs.length, MAX_PROOFS, 'proofs', 'entries', remedy);
  let total = 0;
  const batch = new Writer().list(proofs.entries(), (list, [index, item]: [number, T]) => {
    for (const field of naming(`proofs[${index}]`, () => encode(item))) {
      total += field.length;
      list.bytes(field);
    }
    limit(total, MAX_BATCH_BYTES, 'proofs', `bytes up to proofs[${index}]`, remedy);
  });
  return batch.finish();
}

/** Adds to an error of `work` which entry it is about. */
function naming<T>(entry: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    throw new QuorateError(error.code, `In ${entry}, ${error.message}`);
  }
}

/** Unlike `instanceof`, this also knows a Map from another realm. */
function isMap(value: unknown): value is ReadonlyMap<unknown, unknown> {
  try {
    Map.prototype.has.call(value, 0);
    return true;
  } catch {
    return false;
  }
}

function limitCount(count: number, name: string): void {
  limit(count, MAX_MESSAGES, name, 'entries', 'Combine some messages, or sign in parts.');
}

function limitTotalBytes(messages: readonly Uint8Array[], name: string): void {
  const total = messages.reduce((sum, message) => sum + message.length, 0);
  limit(total, MAX_MESSAGE_BYTES, name, 'bytes in all', 'Sign a hash of each large message.');
}

function limit(amount: number, most: number, name: string, unit: string, remedy: string): void {
  if (amount <= most) return;
  const message = `${name} has ${amount} ${unit}, and the limit is ${most}. ${remedy}`;
  throw new QuorateError('limit-exceeded', message);
}

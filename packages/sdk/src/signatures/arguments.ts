// Checks the arguments that every call on raw messages takes. The limits are applied here so that
// oversized input is refused before it is copied: WebAssembly memory never shrinks.

import {
  MAX_MESSAGES,
  SCHEMES,
  SUITES,
  type Claim,
  type Disclosed,
  type Scheme,
  type Suite,
} from '../generated/types.js';
import {
  checkLimit,
  expectAtMost,
  expectBytesList,
  expectPositions,
  optionalBytes,
  optionalChoice,
} from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';

export type { Scheme, Suite };

/** For all the messages of one call together. */
const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
const MAX_HEADER_BYTES = 2 ** 20;
const MAX_PROOFS = 1024;
/** For all the entries of one batch together. The largest single entry fits. */
const MAX_BATCH_BYTES = 32 * 2 ** 20;
/** What a disclosed message costs beyond its bytes. */
const ENTRY_BYTES = 8;

export function expectScheme(scheme: unknown): Scheme {
  return optionalChoice(SCHEMES, scheme, 'scheme') ?? 'bbs';
}

export function expectSuite(suite: unknown): Suite {
  return optionalChoice(SUITES, suite, 'suite') ?? 'BLS12-381-SHA-256';
}

/** A header or presentation header. An absent one is empty. */
export function expectHeader(value: unknown, name = 'header'): Uint8Array {
  return expectAtMost(MAX_HEADER_BYTES, optionalBytes(value, name), name);
}

export function expectMessages(value: unknown, name = 'messages'): Uint8Array[] {
  if (Array.isArray(value)) limitCount(value.length, name);
  const messages = expectBytesList(value, name);
  const total = messages.reduce((sum, message) => sum + message.length, 0);
  checkLimit(total, MAX_MESSAGE_BYTES, name, 'bytes in all', 'Sign a hash of each large message.');
  return messages;
}

/** Positions in the order given. An absent list is empty. */
export function optionalPositions(value: unknown, name: string): number[] {
  if (Array.isArray(value)) limitCount(value.length, name);
  return value === undefined ? [] : expectPositions(value, name);
}

/** A Map from position to message. An absent one is empty. */
export function expectDisclosed(value: unknown = new Map()): Disclosed[] {
  if (!isMap(value))
    throw invalid('disclosed must be a Map from position to message: new Map([[0, message]]).');
  limitCount(value.size, 'disclosed');
  const positions = expectPositions([...value.keys()], 'disclosed.keys()');
  const messages = expectMessages([...value.values()], 'disclosed.values()');
  return messages.map((message, index) => ({ position: positions[index] as number, message }));
}

/** What `expectClaim` gives for each item, if all together are within the limits. */
export function expectBatch<T>(proofs: readonly T[], expectClaim: (item: T) => Claim): Claim[] {
  if (!Array.isArray(proofs))
    throw invalid('proofs must be an array, with the options of verifyProof for each proof.');
  const remedy = 'Verify them in several calls.';
  checkLimit(proofs.length, MAX_PROOFS, 'proofs', 'entries', remedy);
  let total = 0;
  return Array.from(proofs, (item: T, index) => {
    const claim = naming(`proofs[${index}]`, () => expectClaim(item));
    const { setting, proof, disclosed, presentationHeader } = claim;
    total +=
      setting.publicKey.length + setting.header.length + proof.length + presentationHeader.length;
    for (const { message } of disclosed) total += ENTRY_BYTES + message.length;
    checkLimit(total, MAX_BATCH_BYTES, 'proofs', `bytes up to proofs[${index}]`, remedy);
    return claim;
  });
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
  checkLimit(count, MAX_MESSAGES, name, 'entries', 'Combine some messages, or sign in parts.');
}

/**
 * BBS signatures (A, e) and selective-disclosure proofs, as in draft-irtf-cfrg-bbs-signatures.
 *
 * @packageDocumentation
 */

import * as operations from './signatures/operations.js';
import type {
  KeyPair,
  KeyPairOptions,
  ProveOptions,
  SignOptions,
  VerifyOptions,
  VerifyProofOptions,
} from './signatures/options.js';

export * from './signatures/common.js';

/** Makes a random key pair. Use it for BBS only, never also for BBS+. */
export function generateKeyPair(options?: KeyPairOptions): Promise<KeyPair> {
  return operations.generateKeyPair(options);
}

/**
 * Signs a list of messages. The signature takes 80 bytes and is the same for the same inputs.
 *
 * @throws `invalid-key` if a key cannot be read or the two are not a pair.
 */
export function sign(options: SignOptions): Promise<Uint8Array> {
  return operations.sign('bbs', options);
}

/**
 * Whether a BBS signature is valid. Any wrong signature bytes give `false`.
 *
 * @throws `invalid-key` if the public key cannot be read.
 */
export function verify(options: VerifyOptions): Promise<boolean> {
  return operations.verify('bbs', options);
}

/**
 * Proves possession of a signature, revealing only the messages at `disclose` and how many there
 * are in all. The proof takes 272 bytes, and 32 more for each hidden message.
 *
 * @throws `invalid-signature` unless the signature is valid for these messages.
 */
export function prove(options: ProveOptions): Promise<Uint8Array> {
  return operations.prove('bbs', options);
}

/**
 * Whether a proof shows that the `disclosed` messages were signed at those positions. Any wrong
 * proof bytes give `false`.
 *
 * @throws `invalid-key` if the public key cannot be read.
 */
export function verifyProof(options: VerifyProofOptions): Promise<boolean> {
  return operations.verifyProof('bbs', options);
}

/**
 * What {@link verifyProof} answers for each of up to 1,024 proofs, in their order. Keys, headers
 * and suites may differ. Many proofs under one key take about half the time of single calls.
 *
 * @throws what `verifyProof` would for any one entry, with that entry's index in the message.
 */
export function verifyProofs(proofs: readonly VerifyProofOptions[]): Promise<boolean[]> {
  return operations.verifyProofs('bbs', proofs);
}

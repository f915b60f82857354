// What is done for each digest.

import { expectFlag } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { adaptorModule } from '../wasm/adaptor.js';
import { field, optionalField, optionalCurve, known } from './arguments.js';
import { tokenOf } from './lock.js';
import type {
  AdaptOptions,
  AdaptRecoverableOptions,
  ExtractOptions,
  PreSignOptions,
  PreVerifyOptions,
  RecoverableSignature,
} from './options.js';

/**
 * Pre-signs a digest, in 64 bytes, or 164 if self-contained. Whoever holds the result and the
 * witness can make your signature. The result also reveals the Diffie-Hellman value of your key
 * and Y.
 *
 * @throws `invalid-lock` unless the lock came from a check, or `invalid-key` if it is another key's.
 */
export async function preSign(options: PreSignOptions): Promise<Uint8Array> {
  const lock = tokenOf(known(options));
  const selfContained = expectFlag(options.selfContained, 'selfContained');
  const digest = field(options.digest, 'digest');
  const secretKey = field(options.secretKey, 'secretKey');
  return adaptorModule.call('preSign', lock, secretKey, digest, selfContained);
}

/**
 * Whether the lock's witness will turn a pre-signature into a signature of this digest under the
 * lock's key. Any wrong pre-signature bytes give `false`.
 *
 * @throws `invalid-lock` unless the lock came from a check.
 */
export async function preVerify(options: PreVerifyOptions): Promise<boolean> {
  const lock = tokenOf(known(options));
  const digest = field(options.digest, 'digest');
  return adaptorModule.call('preVerify', lock, digest, field(options.preSignature, 'preSignature'));
}

/**
 * Completes a pre-signature into r and s, in 64 bytes with low s. Showing the result gives the
 * witness to whoever holds the pre-signature. It needs `lock`, which also has the witness checked,
 * or else `curve`.
 *
 * @throws `invalid-witness` if the witness is out of range or, given `lock`, another statement's.
 */
export async function adapt(options: AdaptOptions): Promise<Uint8Array> {
  const curve = optionalCurve(known(options).curve);
  const lock = options.lock === undefined ? undefined : tokenOf(options);
  // On the wrong curve the signature is invalid, and still reveals the witness.
  if (lock === undefined && curve === undefined) {
    const message =
      'adapt needs lock, or else curve: a pre-signature and a witness do not name theirs.';
    throw invalid(message);
  }
  const digest = optionalField(options.digest, 'digest');
  const preSignature = field(options.preSignature, 'preSignature');
  const witness = field(options.witness, 'witness');
  if (!lock) return adaptorModule.call('adapt', curve, preSignature, witness);
  return (await adaptorModule.call('adaptWithLock', lock, preSignature, witness, digest)).signature;
}

/**
 * Like `adapt`, and also gives the recovery id, which `ecrecover` needs.
 *
 * @throws `invalid-witness`, or `invalid-signature` unless the pre-signature pre-verifies.
 */
export async function adaptRecoverable(
  options: AdaptRecoverableOptions,
): Promise<RecoverableSignature> {
  const lock = tokenOf(known(options));
  const digest = field(options.digest, 'digest');
  const preSignature = field(options.preSignature, 'preSignature');
  const witness = field(options.witness, 'witness');
  const adapted = await adaptorModule.call('adaptWithLock', lock, preSignature, witness, digest);
  return adapted as RecoverableSignature;
}

/**
 * Recovers the witness from a pre-signature and the signature made from it, and checks it against Y.
 *
 * @throws `invalid-signature` if the signature cannot be read or came from anything else.
 */
export async function extract(options: ExtractOptions): Promise<Uint8Array> {
  const lock = tokenOf(known(options));
  const preSignature = field(options.preSignature, 'preSignature');
  const signature = field(options.signature, 'signature');
  return adaptorModule.call('extract', lock, preSignature, signature);
}

// Adaptor signatures that complete into the Schnorr signatures of BIP 340, which Taproot uses.

import { adaptorModule } from '../wasm/adaptor.js';
import { field, knownWithPoint as known } from './arguments.js';

export { init } from '../wasm/adaptor.js';
export { QuorateError, type ErrorCode } from '../runtime/errors.js';

/** The options of `preSign`. */
export interface PreSignOptions {
  /** 32 big-endian bytes. To spend a Taproot output by its key path, pass the tweaked key. */
  secretKey: Uint8Array;
  /** The 32-byte hash to sign. */
  digest: Uint8Array;
  /** Y, the adaptor point, in 33 compressed bytes. Its parity matters, so it is not x-only. */
  point: Uint8Array;
}

/** The options of `preVerify`. */
export interface PreVerifyOptions {
  /** The signer's x-only key, in 32 bytes. */
  publicKey: Uint8Array;
  digest: Uint8Array;
  point: Uint8Array;
  preSignature: Uint8Array;
}

/** The options of `adapt`. */
export interface AdaptOptions {
  /** The signer's x-only key. Without it and the digest, nothing shows that a witness is wrong. */
  publicKey: Uint8Array;
  digest: Uint8Array;
  preSignature: Uint8Array;
  /** The logarithm of the point, in 32 big-endian bytes. */
  witness: Uint8Array;
}

/** The options of `extract`. */
export interface ExtractOptions {
  preSignature: Uint8Array;
  /** The 64 bytes of BIP 340, with no sighash byte. */
  signature: Uint8Array;
  point: Uint8Array;
}

/**
 * Pre-signs a digest, in 65 bytes: the compressed nonce point and a scalar. Each call draws a new
 * nonce, so keep the pre-signature that you sent, which `extract` needs.
 *
 * @throws `invalid-key` if the secret key or the point cannot be read.
 */
export async function preSign(options: PreSignOptions): Promise<Uint8Array> {
  const digest = field(known(options).digest, 'digest');
  const point = field(options.point, 'point');
  const secretKey = field(options.secretKey, 'secretKey');
  return adaptorModule.call('schnorrPreSign', secretKey, digest, point);
}

/**
 * Whether the logarithm of `point` will turn a pre-signature into a signature of this digest under
 * this key. Any wrong pre-signature bytes give `false`.
 *
 * @throws `invalid-key` if the public key or the point cannot be read.
 */
export async function preVerify(options: PreVerifyOptions): Promise<boolean> {
  const publicKey = field(known(options).publicKey, 'publicKey');
  const digest = field(options.digest, 'digest');
  const point = field(options.point, 'point');
  const preSignature = field(options.preSignature, 'preSignature');
  return adaptorModule.call('schnorrPreVerify', publicKey, digest, point, preSignature);
}

/**
 * Completes a pre-signature into a BIP 340 signature of 64 bytes, and checks that it is valid for
 * this key and digest. Showing the result gives the witness to whoever holds the pre-signature.
 *
 * @throws `invalid-witness` unless the pre-signature was made for this witness, key and digest,
 * `invalid-signature` if it cannot be read, or `invalid-key` if the public key cannot.
 */
export async function adapt(options: AdaptOptions): Promise<Uint8Array> {
  const publicKey = field(known(options).publicKey, 'publicKey');
  const digest = field(options.digest, 'digest');
  const preSignature = field(options.preSignature, 'preSignature');
  const witness = field(options.witness, 'witness');
  return adaptorModule.call('schnorrAdapt', publicKey, digest, preSignature, witness);
}

/**
 * Recovers the witness from a pre-signature and the signature made from it, and checks it against
 * `point`.
 *
 * @throws `invalid-signature` if either cannot be read, or if the signature came from anything else,
 * or `invalid-key` if the point cannot be read.
 */
export async function extract(options: ExtractOptions): Promise<Uint8Array> {
  const preSignature = field(known(options).preSignature, 'preSignature');
  const signature = field(options.signature, 'signature');
  const point = field(options.point, 'point');
  return adaptorModule.call('schnorrExtract', preSignature, signature, point);
}

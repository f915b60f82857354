// ECDSA adaptor signatures as the Discreet Log Contract specification defines them.

import { adaptorModule } from '../wasm/adaptor.js';
import { field, knownWithPoint as known } from './arguments.js';

export { init } from '../wasm/adaptor.js';
export { QuorateError, type ErrorCode } from '../runtime/errors.js';

/** The options of `preSign`. */
export interface PreSignOptions {
  /** 32 big-endian bytes. */
  secretKey: Uint8Array;
  /** The 32-byte hash to sign. */
  digest: Uint8Array;
  /** Y, the encryption key: a point of secp256k1 in 33 compressed bytes. */
  point: Uint8Array;
}

/** The options of `preVerify`. */
export interface PreVerifyOptions {
  /** The signer's key, in 33 compressed bytes. */
  publicKey: Uint8Array;
  digest: Uint8Array;
  point: Uint8Array;
  preSignature: Uint8Array;
}

/** The options of `adapt`. */
export interface AdaptOptions {
  preSignature: Uint8Array;
  /** The logarithm of the point, or decryption key, in 32 big-endian bytes. */
  witness: Uint8Array;
}

/** The options of `extract`. */
export interface ExtractOptions {
  preSignature: Uint8Array;
  /** r and s in 64 bytes, or DER with no sighash byte. High s is accepted. */
  signature: Uint8Array;
  point: Uint8Array;
}

/**
 * Pre-signs a digest, in the 162 bytes of libsecp256k1-zkp. The result reveals the Diffie-Hellman
 * value of your key and `point`, and nothing here proves that anyone knows the point's logarithm.
 * Use a key that does nothing else, and a point whose origin you know, such as an oracle's.
 *
 * @throws `invalid-key` if the secret key or the point cannot be read.
 */
export async function preSign(options: PreSignOptions): Promise<Uint8Array> {
  const digest = field(known(options).digest, 'digest');
  const point = field(options.point, 'point');
  const secretKey = field(options.secretKey, 'secretKey');
  return adaptorModule.call('dlcPreSign', secretKey, digest, point);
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
  return adaptorModule.call('dlcPreVerify', publicKey, digest, point, preSignature);
}

/**
 * Completes a pre-signature that `preVerify` accepted into r and s, in 64 bytes with low s.
 * Showing the result gives the witness to whoever holds the pre-signature.
 *
 * @throws `invalid-witness` unless the pre-signature was made for this witness, or
 * `invalid-signature` if it cannot be read.
 */
export async function adapt(options: AdaptOptions): Promise<Uint8Array> {
  const preSignature = field(known(options).preSignature, 'preSignature');
  const witness = field(options.witness, 'witness');
  return adaptorModule.call('dlcAdapt', preSignature, witness);
}

/**
 * Recovers the witness from a pre-signature and the signature made from it, and checks it against
 * `point`.
 *
 * @throws `invalid-signature` if either cannot be read, or if the signature came from anything else.
 */
export async function extract(options: ExtractOptions): Promise<Uint8Array> {
  const preSignature = field(known(options).preSignature, 'preSignature');
  const signature = field(options.signature, 'signature');
  return adaptorModule.call('dlcExtract', preSignature, signature, field(options.point, 'point'));
}

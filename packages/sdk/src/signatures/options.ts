import type { Suite } from './arguments.js';

/** A signer's keys. Use each pair for one scheme only. */
export interface KeyPair {
  /** 32 big-endian bytes. */
  secretKey: Uint8Array;
  /** A compressed point of G2, 96 bytes. */
  publicKey: Uint8Array;
}

/** The options of `generateKeyPair`. */
export interface KeyPairOptions {
  /** The ciphersuite, `'BLS12-381-SHA-256'` unless given. All parties must use the same. */
  suite?: Suite | undefined;
}

/** What signer, holder and verifier must all agree on. */
export interface CommonOptions extends KeyPairOptions {
  /** The signer's public key. */
  publicKey: Uint8Array;
  /** Signed bytes that every verifier must know, so nothing particular to a holder. Up to 1 MiB. */
  header?: Uint8Array | undefined;
}

/** The options of `sign`. */
export interface SignOptions extends CommonOptions {
  /** The secret key that belongs to `publicKey`. */
  secretKey: Uint8Array;
  /** Up to 2,048 messages, of 16 MiB in all. */
  messages: readonly Uint8Array[];
}

/** The options of `verify`. */
export interface VerifyOptions extends CommonOptions {
  signature: Uint8Array;
  /** Every signed message, in the order of signing. */
  messages: readonly Uint8Array[];
}

/** The options of `prove`. */
export interface ProveOptions extends VerifyOptions {
  /** The positions to reveal, counted from 0, in any order. None unless given. */
  disclose?: readonly number[] | undefined;
  /** Bytes that tie the proof to one occasion, such as the verifier's nonce. Up to 1 MiB. */
  presentationHeader?: Uint8Array | undefined;
}

/** The options of `verifyProof`, and one entry of `verifyProofs`. */
export interface VerifyProofOptions extends CommonOptions {
  proof: Uint8Array;
  /** Exactly the revealed messages, by position. None unless given. */
  disclosed?: ReadonlyMap<number, Uint8Array> | undefined;
  /** The bytes that the proof was tied to. Without a fresh nonce here, proofs can be replayed. */
  presentationHeader?: Uint8Array | undefined;
}

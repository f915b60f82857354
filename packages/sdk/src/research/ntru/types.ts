import type { AbortOptions } from '../../runtime/abort.js';
import type { WasmSource } from '../../runtime/compile.js';

/** What signer and verifier both know. */
interface Exchange {
  /** M, of at most 16 MiB. */
  message: Uint8Array;
  /** B, from `challenge()`. */
  challenge: Uint8Array;
}

/**
 * The paper's **forgeable** scheme. Bytes that cannot be read throw `invalid-key` for a key,
 * `malformed` for a challenge or ciphertext, or `unsupported-version`.
 */
export interface ForgeableNtru {
  /** Loads the forgeable scheme's WebAssembly now, from `source` if given. This is optional. */
  init(source?: WasmSource, options?: AbortOptions): Promise<void>;

  /** Makes H and F. Signatures are **forgeable**, so keeping H secret protects nothing. */
  generateKeyPair(): Promise<{ secretKey: Uint8Array; publicKey: Uint8Array }>;

  /** The verifier's B (Figure 1, step 3). A fresh one leaves signatures just as **forgeable**. */
  challenge(): Promise<Uint8Array>;

  /** The signer's S (steps 4 to 7). It is **forgeable**, and the signer sees the message. */
  sign(options: Exchange & { secretKey: Uint8Array }): Promise<Uint8Array>;

  /**
   * The verifier's check (steps 8 to 10). Signatures are **forgeable**, so `true` proves nothing
   * about who made one. They are malleable too: adding 2 to a coefficient leaves one valid. Bytes
   * that are no signature give `false`, not an error.
   */
  verify(options: Exchange & { publicKey: Uint8Array; signature: Uint8Array }): Promise<boolean>;

  /** Shows that the scheme is **forgeable**: S = Hash(M) + B, which every public key accepts. */
  forge(options: Exchange): Promise<Uint8Array>;

  /**
   * Encrypts exactly 128 bytes under H, a pair's `secretKey`. Ciphertexts are **forgeable**, and
   * the key that decrypts them is the one that the signature scheme publishes.
   */
  encrypt(options: { encryptionKey: Uint8Array; plaintext: Uint8Array }): Promise<Uint8Array>;

  /**
   * Decrypts with F, a pair's `publicKey`. Ciphertexts are **forgeable**: an altered one or a wrong
   * key gives wrong bytes, not an error.
   */
  decrypt(options: { decryptionKey: Uint8Array; ciphertext: Uint8Array }): Promise<Uint8Array>;

  /**
   * A ciphertext of the XOR of two plaintexts. It takes no key, so ciphertexts are **forgeable**.
   * Noise adds up too: a sum of more than 32 fresh ciphertexts may decrypt wrongly.
   */
  add(options: { left: Uint8Array; right: Uint8Array }): Promise<Uint8Array>;
}

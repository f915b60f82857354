// Every key of a swap follows from its own random seed, by a one-way function. A pre-signature
// leaks a Diffie-Hellman value of its key, so no key here serves two purposes.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

/** What one party tells the other, in hex. */
export interface PublicKeys {
  funder: string;
  claimer: string;
  account: string;
}

interface KeyPair {
  secretKey: Uint8Array;
  publicKey: Uint8Array;
}

export type LegKeys = Record<keyof PublicKeys | 'channel', KeyPair>;

export function derive(
  secret: Uint8Array,
  label: string,
  length = 32,
  salt?: Uint8Array,
): Uint8Array {
  return hkdf(sha256, secret, salt, new TextEncoder().encode(`quorate-swap-v1/${label}`), length);
}

/** Computed when first used, so that the swaps that have ended cost nothing to open. */
function keyPair(seed: string, label: string): KeyPair {
  let pair: KeyPair | undefined;
  const made = (): KeyPair => (pair ??= secp256k1.keygen(derive(fromHex(seed), label, 48)));
  return {
    get secretKey() {
      return made().secretKey;
    },
    get publicKey() {
      return made().publicKey;
    },
  };
}

/** The keys of each leg. All share the funder's key, so that one proof of Z covers the batch. */
export function keysOf(seed: string, legs: number): LegKeys[] {
  const funder = keyPair(seed, 'funder');
  return Array.from({ length: legs }, (_, leg) => ({
    funder,
    claimer: keyPair(seed, `claimer/${leg}`),
    account: keyPair(seed, `account/${leg}`),
    channel: keyPair(seed, `channel/${leg}`),
  }));
}

export function publicKeysOf({ funder, claimer, account }: LegKeys): PublicKeys {
  return {
    funder: toHex(funder.publicKey),
    claimer: toHex(claimer.publicKey),
    account: toHex(account.publicKey),
  };
}

export function listKeys({ funder, claimer, account }: PublicKeys): string[] {
  return [funder, claimer, account];
}

export function isPublicKey(hex: string): boolean {
  return secp256k1.utils.isValidPublicKey(fromHex(hex), true);
}

export function sharedSecret({ secretKey }: KeyPair, publicKey: string): Uint8Array {
  return secp256k1.getSharedSecret(secretKey, fromHex(publicKey));
}

export function randomHex(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

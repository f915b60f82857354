import { QuorateError } from '../runtime/errors.js';
import { vaultModule } from '../wasm/vault.js';

export const SALT_LENGTH = 16;
export const KEY_USES: KeyUsage[] = ['encrypt', 'decrypt'];

/** How a key follows from a passphrase: the costs and salt of Argon2id. */
export interface Derivation {
  memoryKib: number;
  passes: number;
  lanes: number;
  salt: Uint8Array;
}

export interface Key {
  derivation: Derivation;
  secret: CryptoKey;
}

export function subtle(): SubtleCrypto {
  if (typeof crypto === 'object' && crypto.subtle !== undefined) return crypto.subtle;
  const message =
    'A wallet needs crypto.subtle, which browsers give only to secure pages. Serve this one over HTTPS or from localhost.';
  throw new QuorateError('unsupported-runtime', message);
}

/** With a fresh salt, at the second recommended setting of RFC 9106, section 4. */
export function newDerivation(): Derivation {
  const salt = crypto.getRandomValues(new Uint8Array(SALT_LENGTH));
  return { memoryKib: 64 * 1024, passes: 3, lanes: 4, salt };
}

/** A key that has never been used. */
export function freshKey(passphrase: string): Promise<Key> {
  return deriveKey(passphrase, newDerivation());
}

export function deriveKey(passphrase: string, derivation: Derivation): Promise<Key> {
  return withKeyBytes(passphrase, derivation, (bytes) => importKey(bytes, derivation));
}

export async function importKey(bytes: BufferSource, derivation: Derivation): Promise<Key> {
  return { derivation, secret: await subtle().importKey('raw', bytes, 'AES-GCM', false, KEY_USES) };
}

/** Lends `use` the output of Argon2id, and wipes it afterwards. */
export async function withKeyBytes<T>(
  passphrase: string,
  { salt, memoryKib, passes, lanes }: Derivation,
  use: (bytes: BufferSource) => Promise<T>,
): Promise<T> {
  const encoded = new TextEncoder().encode(passphrase);
  let raw: Uint8Array | undefined;
  try {
    raw = await vaultModule.call('deriveKey', encoded, salt, memoryKib, passes, lanes);
    encoded.fill(0);
    return await use(raw as BufferSource);
  } finally {
    encoded.fill(0);
    raw?.fill(0);
  }
}

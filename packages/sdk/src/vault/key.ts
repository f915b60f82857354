import { QuorateError } from '../errors.js';
import { vaultArea } from '../wasm/vault.js';

const MAX_PASSPHRASE = 1024;
export const SALT_LENGTH = 16;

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

/** Normalises to NFC, since keyboards differ in how they compose accents. */
export function expectPassphrase(passphrase: unknown): string {
  if (typeof passphrase !== 'string' || passphrase === '') {
    throw new QuorateError('invalid-argument', 'passphrase must be a string that is not empty.');
  }
  if (passphrase.length > MAX_PASSPHRASE) {
    const message = `passphrase is over ${MAX_PASSPHRASE} characters. Choose a shorter one.`;
    throw new QuorateError('limit-exceeded', message);
  }
  // UTF-8 would turn every unpaired surrogate into the same character.
  if (/\p{Surrogate}/u.test(passphrase)) {
    throw new QuorateError('invalid-argument', 'passphrase holds half a character. Type it again.');
  }
  return passphrase.normalize('NFC');
}

/** A key that has never been used, at the second recommended setting of RFC 9106, section 4. */
export function freshKey(passphrase: string): Promise<Key> {
  const salt = crypto.getRandomValues(new Uint8Array(SALT_LENGTH));
  return deriveKey(passphrase, { memoryKib: 64 * 1024, passes: 3, lanes: 4, salt });
}

export async function deriveKey(passphrase: string, derivation: Derivation): Promise<Key> {
  const { salt, memoryKib, passes, lanes } = derivation;
  const encoded = new TextEncoder().encode(passphrase);
  let raw: Uint8Array | undefined;
  try {
    raw = await vaultArea.callAlone('deriveKey', encoded, salt, memoryKib, passes, lanes);
    const uses: KeyUsage[] = ['encrypt', 'decrypt'];
    const secret = await subtle().importKey('raw', raw as BufferSource, 'AES-GCM', false, uses);
    return { derivation, secret };
  } finally {
    encoded.fill(0);
    raw?.fill(0);
  }
}

// Encrypts a vault's key under the secret that a passkey gives.

import { concat } from '../runtime/bytes.js';
import type { Envelope } from '../vault/envelope.js';
import { KEY_USES, subtle, type Key } from '../vault/key.js';
import { damagedRecord, IV_LENGTH, type PasskeyRecord } from './record.js';

const INFO = 'quorate/passkey/v1';

type Wrapped = Pick<PasskeyRecord, 'iv' | 'wrapped'>;

export async function wrapVaultKey(
  keyBytes: BufferSource,
  secret: Uint8Array<ArrayBuffer>,
  vault: Envelope,
): Promise<Wrapped> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_LENGTH));
  const key = await wrappingKey(secret, 'encrypt');
  return { iv, wrapped: new Uint8Array(await subtle().encrypt(cipher(iv, vault), key, keyBytes)) };
}

/** The key goes straight into WebCrypto, so no script sees its bytes. */
export async function unwrapVaultKey(
  { iv, wrapped }: Wrapped,
  secret: Uint8Array<ArrayBuffer>,
  vault: Envelope,
): Promise<Key> {
  const key = await wrappingKey(secret, 'unwrapKey');
  const unwrapped = await subtle()
    .unwrapKey('raw', wrapped.slice(), key, cipher(iv, vault), 'AES-GCM', false, KEY_USES)
    .catch(() => Promise.reject(damagedRecord()));
  return { derivation: vault.derivation, secret: unwrapped };
}

/** It takes the identifier and the salt from the vault, never from the record. */
function cipher(iv: Uint8Array, { id, derivation }: Envelope): AesGcmParams {
  return { name: 'AES-GCM', iv: iv.slice(), additionalData: concat(id, derivation.salt) };
}

/** Wipes `secret`. */
async function wrappingKey(secret: Uint8Array<ArrayBuffer>, use: KeyUsage): Promise<CryptoKey> {
  const material = await subtle()
    .importKey('raw', secret, 'HKDF', false, ['deriveKey'])
    .finally(() => secret.fill(0));
  const info = new TextEncoder().encode(INFO);
  const hkdf = { name: 'HKDF', hash: 'SHA-256', salt: new Uint8Array(), info };
  return subtle().deriveKey(hkdf, material, { name: 'AES-GCM', length: 256 }, false, [use]);
}

// Encryption at rest. A sealed value is: version (1), nonce (12), AES-256-GCM ciphertext, tag (16).
// The version and a label that names the value's place are authenticated with it.

import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  generateKeySync,
  randomBytes,
  scrypt,
  type KeyObject,
} from 'node:crypto';

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { checkVersion } from './schema.js';

const VERSION = 1;
const CIPHER = 'aes-256-gcm';
const HEAD_BYTES = 13;
const TAG_BYTES = 16;
export const SHORTEST_SECRET = 16;
/** OWASP's choice for scrypt, which takes 128 MiB. Changing it needs a new version. */
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };

/** A command opens its store more than once, and need not pay for scrypt again while it holds the key. */
const derived = new Map<string, WeakRef<KeyObject>>();
const NAMING_KEY = randomBytes(32);

export const SALT_BYTES = 16;
export const SEALING_BYTES = HEAD_BYTES + TAG_BYTES;

/** A secret reads the same however an editor or keyboard wrote it. */
export function cleanSecret(secret: unknown): string {
  const clean = typeof secret === 'string' ? secret.normalize('NFC').trim() : '';
  if (Array.from(clean).length >= SHORTEST_SECRET)
    return /^[\da-f]+$/i.test(clean) ? clean.toLowerCase() : clean;
  throw new QuorateError(
    'invalid-argument',
    `storage.secret must have at least ${SHORTEST_SECRET} characters. \`openssl rand -base64 32\` makes a good one.`,
  );
}

/** Without a secret, the key is random. `salt` is in hex. */
export async function deriveKey(secret: string | undefined, salt: string): Promise<KeyObject> {
  if (secret === undefined) return generateKeySync('aes', { length: 256 });
  const name = createHmac('sha256', NAMING_KEY).update(`${salt} ${secret}`).digest('hex');
  const known = derived.get(name)?.deref();
  if (known) return known;
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    scrypt(secret, Buffer.from(salt, 'hex'), 32, SCRYPT, (cause, key) => {
      if (!cause) resolve(key);
      else reject(new QuorateError('internal', 'scrypt needs 128 MiB of free memory.', { cause }));
    });
  });
  const key = createSecretKey(bytes);
  bytes.fill(0);
  for (const [old, reference] of derived) if (!reference.deref()) derived.delete(old);
  derived.set(name, new WeakRef(key));
  return key;
}

export function seal(key: KeyObject, label: string, plain: Uint8Array): Uint8Array {
  const nonce = randomBytes(HEAD_BYTES - 1);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(context(label));
  const body = [cipher.update(plain), cipher.final()];
  return Buffer.concat([Uint8Array.of(VERSION), nonce, ...body, cipher.getAuthTag()]);
}

/** Gives a fresh copy, or `undefined` if the key, the label or a byte differs. */
export function unseal(key: KeyObject, label: string, sealed: Uint8Array): Uint8Array | undefined {
  checkVersion('An encrypted value', sealed[0] ?? 0, VERSION);
  if (sealed[0] !== VERSION || sealed.length < SEALING_BYTES) return undefined;
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(1, HEAD_BYTES))
    .setAAD(context(label))
    .setAuthTag(sealed.subarray(-TAG_BYTES));
  const plain = decipher.update(sealed.subarray(HEAD_BYTES, -TAG_BYTES));
  try {
    decipher.final();
    return new Uint8Array(plain);
  } catch {
    return undefined;
  } finally {
    plain.fill(0);
  }
}

function context(label: string): Uint8Array {
  return Buffer.from(`quorate issuer store ${VERSION} ${label}`);
}

export function wrongSecret(what: string): QuorateError {
  return new QuorateError(
    'wrong-passphrase',
    `storage.secret does not open ${what}. Give the secret that it was made with.`,
  );
}

// The encrypted form of a wallet, as docs/formats.md lays it out.

import { concat, equalBytes } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { parseJson } from '../runtime/json.js';
import { Reader, Writer } from '../runtime/wire.js';
import { deriveKey, SALT_LENGTH, subtle, type Derivation, type Key } from './key.js';
import { checkSize, CONTENTS_LIMITS, MAX_WALLET } from './limits.js';

const VERSION = 1;
export const ID_LENGTH = 16;
const NONCE_LENGTH = 12;
const HEADER_LENGTH = 1 + ID_LENGTH + 3 * 4 + SALT_LENGTH + NONCE_LENGTH;
const TAG_LENGTH = 16;
const CHECKSUM_LENGTH = 32;
const OVERHEAD = HEADER_LENGTH + TAG_LENGTH + CHECKSUM_LENGTH;

/** Where an envelope came from, for messages. */
type Source = 'stored wallet' | 'backup' | 'recovery file';

export interface Envelope {
  /** Random, and the same for the life of a vault, whatever its passphrase. */
  id: Uint8Array;
  derivation: Derivation;
  cipher: AesGcmParams;
  ciphertext: Uint8Array<ArrayBuffer>;
}

export function damaged(source: Source, fault: string): QuorateError {
  const remedy =
    source === 'stored wallet' ? 'Restore a backup into a new store.' : 'Use a whole copy.';
  return new QuorateError('damaged', `The ${source} ${fault}. ${remedy}`);
}

export async function seal(id: Uint8Array, key: Key, contents: unknown): Promise<Uint8Array> {
  const plaintext = new TextEncoder().encode(toJson(contents));
  try {
    checkSize(plaintext.length + OVERHEAD, MAX_WALLET, 'The wallet', 'Remove something first.');
    const { memoryKib, passes, lanes, salt } = key.derivation;
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_LENGTH));
    const writer = new Writer().u8(VERSION).array(id).u32(memoryKib).u32(passes).u32(lanes);
    const header = writer.array(salt).array(iv).finish();
    const cipher = { name: 'AES-GCM', iv, additionalData: header };
    const body = concat(
      header,
      new Uint8Array(await subtle().encrypt(cipher, key.secret, plaintext)),
    );
    return concat(body, await checksum(body));
  } finally {
    plaintext.fill(0);
  }
}

/** Checks all that needs no key. The checksum is what tells damage from a wrong passphrase. */
export async function parse(blob: Uint8Array, source: Source): Promise<Envelope> {
  checkSize(blob.length, MAX_WALLET, `The ${source}`, 'It is not a wallet.');
  const body = new Uint8Array(blob.subarray(0, -CHECKSUM_LENGTH));
  // Every version ends in this checksum, so that a damaged first byte is not taken for a version.
  if (body.length === 0 || !equalBytes(await checksum(body), blob.subarray(-CHECKSUM_LENGTH))) {
    throw damaged(source, 'is damaged, or is not a wallet');
  }
  if (body[0] !== VERSION) {
    const message = `The ${source} is in format ${body[0]}, from a later release. Update @quorate/sdk.`;
    throw new QuorateError('unsupported-version', message);
  }
  if (blob.length < OVERHEAD) throw damaged(source, 'is cut short');
  const additionalData = body.slice(0, HEADER_LENGTH);
  return Reader.whole(additionalData.subarray(1), (reader) => ({
    id: reader.array(ID_LENGTH),
    derivation: {
      memoryKib: reader.u32(),
      passes: reader.u32(),
      lanes: reader.u32(),
      salt: reader.array(SALT_LENGTH),
    },
    cipher: { name: 'AES-GCM', iv: reader.array(NONCE_LENGTH).slice(), additionalData },
    ciphertext: body.subarray(HEADER_LENGTH),
  }));
}

/** The contents, or `undefined` if the key does not authenticate the envelope. */
export async function unseal({ cipher, ciphertext }: Envelope, key: Key): Promise<unknown> {
  const decrypted = await subtle()
    .decrypt(cipher, key.secret, ciphertext)
    .catch(() => undefined);
  if (decrypted === undefined) return undefined;
  const plaintext = new Uint8Array(decrypted);
  try {
    const contents = parseJson(new TextDecoder().decode(plaintext), CONTENTS_LIMITS, 'The wallet');
    if (contents !== undefined) return contents;
    const message = 'The wallet does not hold JSON of its kind. Use another copy.';
    throw new QuorateError('damaged', message);
  } finally {
    plaintext.fill(0);
  }
}

export async function unlock(
  blob: Uint8Array,
  passphrase: string,
  source: Source,
): Promise<{ id: Uint8Array; key: Key; contents: unknown }> {
  const envelope = await parse(blob, source);
  const key = await deriveKey(passphrase, envelope.derivation);
  const contents = await unseal(envelope, key);
  if (contents !== undefined) return { id: envelope.id, key, contents };
  throw wrongPassphrase(source);
}

export function wrongPassphrase(source: Source): QuorateError {
  const message = `That passphrase does not open the ${source}. Try again.`;
  return new QuorateError('wrong-passphrase', message);
}

function toJson(contents: unknown): string {
  try {
    // A promise would be written as `{}`, in place of the whole wallet.
    const json = contents instanceof Promise ? undefined : JSON.stringify(contents);
    if (json !== undefined) return json;
  } catch {
    // A bigint or a cycle. The error names keys of the contents, so it is not passed on.
  }
  throw invalid("A wallet's contents must be JSON: no promise, bigint, cycle or undefined.");
}

async function checksum(body: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return new Uint8Array(await subtle().digest('SHA-256', body));
}

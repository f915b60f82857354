// What is stored beside a vault for its passkey, as docs/formats.md lays it out.

import { concat, equalBytes } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { Reader } from '../runtime/wire.js';
import { ID_LENGTH, type Envelope } from '../vault/envelope.js';
import { SALT_LENGTH } from '../vault/key.js';

const VERSION = 1;
export const INPUT_LENGTH = 32;
export const IV_LENGTH = 12;
/** A key of 32 bytes and its GCM tag. */
const WRAPPED_LENGTH = 48;
const FIXED_LENGTH = 1 + ID_LENGTH + SALT_LENGTH + INPUT_LENGTH + IV_LENGTH + WRAPPED_LENGTH;
/** WebAuthn's own limit. */
const MAX_CREDENTIAL_ID = 1023;

/** A store cannot delete, so this stands for no record. */
export const NO_RECORD: Uint8Array = /* @__PURE__ */ new Uint8Array();

export interface PasskeyRecord {
  /** This and the salt tell a stale record before the user is asked for anything. */
  vaultId: Uint8Array;
  salt: Uint8Array;
  /** Of the passkey's pseudorandom function. */
  input: Uint8Array;
  iv: Uint8Array;
  wrapped: Uint8Array;
  credentialId: Uint8Array;
}

export function encodeRecord(record: PasskeyRecord): Uint8Array {
  const { vaultId, salt, input, iv, wrapped, credentialId } = record;
  return concat(Uint8Array.of(VERSION), vaultId, salt, input, iv, wrapped, credentialId);
}

export function decodeRecord(bytes: Uint8Array): PasskeyRecord {
  if ((bytes[0] ?? 0) > VERSION) {
    const message = `The passkey's record is in format ${bytes[0]}, from a later release. Use the passphrase, or update @quorate/sdk.`;
    throw new QuorateError('unsupported-version', message);
  }
  const idLength = bytes.length - FIXED_LENGTH;
  if (bytes[0] !== VERSION || idLength < 1 || idLength > MAX_CREDENTIAL_ID) throw damagedRecord();
  return Reader.whole(bytes.subarray(1), (reader) => ({
    vaultId: reader.array(ID_LENGTH),
    salt: reader.array(SALT_LENGTH),
    input: reader.array(INPUT_LENGTH),
    iv: reader.array(IV_LENGTH),
    wrapped: reader.array(WRAPPED_LENGTH),
    credentialId: reader.array(idLength),
  }));
}

/** For callers to which a record that cannot be read is as good as none. */
export function readableRecord(bytes = NO_RECORD): PasskeyRecord | undefined {
  try {
    return decodeRecord(bytes);
  } catch {
    return undefined;
  }
}

/** Whether a record is for the vault's present key, for an earlier one, or not for this vault. */
export function statusOf(
  record: PasskeyRecord | undefined,
  { id, derivation }: Envelope,
): 'ready' | 'stale' | 'none' {
  if (!record || !equalBytes(record.vaultId, id)) return 'none';
  return equalBytes(record.salt, derivation.salt) ? 'ready' : 'stale';
}

export function damagedRecord(): QuorateError {
  const message =
    "The passkey's record is damaged. Use the passphrase, then remove the passkey and add it again.";
  return new QuorateError('damaged', message);
}

// The chooser's word that an offer is gone. Anyone who has the offer can write to its box, so it is
// signed with the key that the offer names.

import { schnorr } from '@noble/curves/secp256k1.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concat, fromHex, toHex } from '@quorate/sdk/internal/runtime';

import { Box } from './box.js';

const DOMAIN = new TextEncoder().encode('quorate-swap-v1/notice');
const SIGNATURE_BYTES = 64;

export interface Notice {
  /** The channel key of the counterparty. Without one, the offer is withdrawn. */
  taker: string | undefined;
}

/** What binds each box of a leg to its offer. */
export function saltOf(offer: string): Uint8Array {
  return sha256(new TextEncoder().encode(offer));
}

export function noticeBox(salt: Uint8Array): Box {
  return new Box(salt, 'notice', salt);
}

export function signNotice({ taker }: Notice, salt: Uint8Array, secretKey: Uint8Array): Uint8Array {
  const body = fromHex(taker ?? '');
  return concat(schnorr.sign(concat(DOMAIN, salt, body), secretKey), body);
}

/** Gives nothing unless `channel`, the offer's key, has signed it for this offer. */
export function readNotice(
  bytes: Uint8Array | undefined,
  salt: Uint8Array,
  channel: string,
): Notice | undefined {
  if (!bytes || bytes.length < SIGNATURE_BYTES) return undefined;
  const [signature, body] = [bytes.subarray(0, SIGNATURE_BYTES), bytes.subarray(SIGNATURE_BYTES)];
  const isSigned = schnorr.verify(signature, concat(DOMAIN, salt, body), fromHex(channel).slice(1));
  return isSigned ? { taker: toHex(body) || undefined } : undefined;
}

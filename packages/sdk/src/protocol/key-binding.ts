// Ties a token to a key of the wallet, so that an issuer which has seen it cannot use it elsewhere.

import { concat } from '../runtime/bytes.js';
import { fromHex, toBase64Url } from '../runtime/text.js';
import { Writer } from '../runtime/wire.js';
import type { RequestFrame } from './frames.js';

/** In seconds. Issuers refuse an older ID token. */
export const MAX_SIGN_IN_AGE = 600;

/** The `nonce` of an ID token that is bound to a P-256 key, given in 65 bytes. */
export async function nonceFor(key: Uint8Array): Promise<string> {
  const labelled = concat(new TextEncoder().encode('quorate/oidc-nonce/v1'), key);
  return toBase64Url(new Uint8Array(await crypto.subtle.digest('SHA-256', labelled)));
}

/** What that key signs of a frame. `committee` is the digest of the epoch, in hex. */
export function signedPartOf(
  { type, request }: Pick<RequestFrame, 'type' | 'request'>,
  committee: string,
  issuer: number,
): Uint8Array {
  const writer = new Writer().text('quorate/frame-proof/v1').array(fromHex(committee));
  return writer.u32(issuer).text(type).bytes(request).finish();
}

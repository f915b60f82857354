// Whom a request goes to, and with which tokens.

import { MAX_TOKEN_BYTES, type RouteFields } from '../generated/types.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';
import type { Call } from './call.js';
import type { Token } from './options.js';

export function recipientsOf(
  issuers: readonly { issuer: number; replica: number }[],
  now: number,
  tokens: readonly string[],
  maskOffers: readonly Uint8Array[] = [],
): RouteFields {
  const each = issuers.map(({ issuer, replica }, k) => ({
    issuer,
    replica,
    token: tokens[k] ?? '',
    maskOffer: maskOffers[k],
  }));
  return { now, issuers: each };
}

/** Each issuer's token, empty where there is none. */
export async function fetchTokens(call: Call, issuers: readonly number[]): Promise<string[]> {
  const tokens = await call.wait(Promise.all(issuers.map((each) => tokenFor(each, call.token))));
  call.throwIfInterrupted();
  if (tokens) return tokens;
  throw new QuorateError('timeout', 'The token function did not finish within the time-out.');
}

async function tokenFor(issuer: number, token: Token | undefined): Promise<string> {
  let text: unknown;
  try {
    text = typeof token === 'function' ? await token(issuer) : token;
  } catch (cause) {
    const message = `The token function failed for issuer ${issuer}.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
  if (text === undefined) return '';
  if (typeof text !== 'string')
    throw invalid("token must be a string, or a function from an issuer's number to a string.");
  if (text.length > MAX_TOKEN_BYTES || new TextEncoder().encode(text).length > MAX_TOKEN_BYTES)
    throw overLimit(`A token is at most ${MAX_TOKEN_BYTES} bytes long.`);
  return text.trim();
}

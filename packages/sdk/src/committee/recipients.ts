// Whom a request goes to, and with which tokens and proofs of a token's key.

import { MAX_TOKEN_BYTES, type RouteFields } from '../generated/types.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';
import { signingKey } from '../protocol/file.js';
import { signedPartOf } from '../protocol/key-binding.js';
import type { Call } from './call.js';
import type { Question } from './connection.js';
import type { BoundToken, Token } from './options.js';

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
  const tokens = await call.wait(inTurn(call, issuers));
  call.throwIfInterrupted();
  if (tokens) return tokens;
  throw new QuorateError('timeout', 'The token function did not finish within the time-out.');
}

/** Signs a frame for one issuer, if the token is bound to a key. */
export async function withProof(
  { token, issuers }: Pick<Call, 'token' | 'issuers'>,
  issuer: number,
  frame: Question,
): Promise<Question> {
  if (!isBound(token)) return frame;
  const signature = await token.sign(signedPartOf(frame, issuers.digest, issuer));
  return { ...frame, proof: { key: token.key, signature } };
}

function isBound(token: Token | undefined): token is BoundToken {
  return typeof (token as BoundToken | undefined)?.sign === 'function';
}

/** A provider may revoke a refresh token that is used twice at once. */
async function inTurn(call: Call, numbers: readonly number[]): Promise<string[]> {
  const { token, tokens, issuers } = call;
  const texts = [];
  for (const issuer of numbers) {
    if (call.remaining <= 0 || call.signal?.aborted) return new Promise(() => undefined);
    // By operator and number, either of which a token may be meant for.
    const key = `${issuer} ${signingKey(issuers.file.issuers[issuer - 1]?.identity ?? '')}`;
    if (isBound(token) || !tokens.has(key)) tokens.set(key, tokenFor(issuer, token));
    texts.push(await (tokens.get(key) as Promise<string>));
  }
  return texts;
}

async function tokenFor(issuer: number, token: Token | undefined): Promise<string> {
  let text: unknown;
  try {
    if (isBound(token)) text = await token.token();
    else text = typeof token === 'function' ? await token(issuer) : token;
  } catch (cause) {
    if (isBound(token) && cause instanceof QuorateError) throw cause;
    const message = `The token function failed for issuer ${issuer}.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
  if (text === undefined) return '';
  if (typeof text !== 'string')
    throw invalid(
      "token must be a sign-in, a string, or a function from an issuer's number to a string.",
    );
  if (text.length > MAX_TOKEN_BYTES || new TextEncoder().encode(text).length > MAX_TOKEN_BYTES)
    throw overLimit(`A token is at most ${MAX_TOKEN_BYTES} bytes long.`);
  return text.trim();
}

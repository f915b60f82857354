// Whom a request goes to, and with which tokens.

import { QuorateError } from '../runtime/errors.js';
import { Writer } from '../runtime/wire.js';
import type { Token } from './options.js';

const MAX_TOKEN_LENGTH = 2 ** 14;

/** The time, then each issuer's number, replica, token and optional greeting, as the bindings read them. */
export function encodeRoute(
  issuers: readonly { issuer: number; replica: number }[],
  now: number,
  tokens: readonly string[],
  greetings: readonly Uint8Array[] = [],
): Uint8Array {
  const writer = new Writer().u64(now);
  writer.list(issuers.entries(), (_, [k, { issuer, replica }]) => {
    writer
      .u32(issuer)
      .u8(replica)
      .text(tokens[k] ?? '')
      .optional(greetings[k], (_, greeting) => writer.bytes(greeting));
  });
  return writer.finish();
}

/** Each issuer's token, empty where there is none. */
export function fetchTokens(
  issuers: readonly number[],
  token: Token | undefined,
): Promise<string[]> {
  return Promise.all(issuers.map(async (issuer) => (await tokenFor(issuer, token)) ?? ''));
}

async function tokenFor(issuer: number, token: Token | undefined): Promise<string | undefined> {
  let text: unknown;
  try {
    text = typeof token === 'function' ? await token(issuer) : token;
  } catch (cause) {
    const message = `The token function failed for issuer ${issuer}.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
  if (text === undefined) return undefined;
  if (typeof text === 'string' && text.length > MAX_TOKEN_LENGTH) {
    throw new QuorateError('limit-exceeded', `A token is at most ${MAX_TOKEN_LENGTH} bytes long.`);
  }
  if (typeof text === 'string') return text.trim();
  const message = "token must be a string, or a function from an issuer's number to a string.";
  throw new QuorateError('invalid-argument', message);
}

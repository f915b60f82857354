// Whom a request goes to, and with which tokens.

import { QuorateError } from '../runtime/errors.js';
import { Writer } from '../runtime/wire.js';
import type { Call } from './call.js';
import type { Token } from './options.js';

const MAX_TOKEN_LENGTH = 2 ** 14;

/** The time, then each issuer's number, replica, token and optional mask offer, as the bindings read them. */
export function encodeRecipients(
  issuers: readonly { issuer: number; replica: number }[],
  now: number,
  tokens: readonly string[],
  maskOffers: readonly Uint8Array[] = [],
): Uint8Array {
  const writer = new Writer().u64(now);
  writer.list(issuers.entries(), (_, [k, { issuer, replica }]) => {
    writer
      .u32(issuer)
      .u8(replica)
      .text(tokens[k] ?? '')
      .optional(maskOffers[k], (_, offer) => writer.bytes(offer));
  });
  return writer.finish();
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
  if (typeof text === 'string' && text.length > MAX_TOKEN_LENGTH) {
    throw new QuorateError('limit-exceeded', `A token is at most ${MAX_TOKEN_LENGTH} bytes long.`);
  }
  if (typeof text === 'string') return text.trim();
  const message = "token must be a string, or a function from an issuer's number to a string.";
  throw new QuorateError('invalid-argument', message);
}

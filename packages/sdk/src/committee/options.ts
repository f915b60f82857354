import { QuorateError } from '../errors.js';
import { Writer } from '../wire.js';

const DEFAULT_TIMEOUT = 20_000;
const MAX_TIMEOUT = 600_000;

/**
 * A sign-in token for the issuers' policy. An issuer can replay a token that it receives, so pass
 * a function that gives each issuer its own wherever the issuers must not trust each other.
 */
export type Token = string | ((issuer: number) => string | undefined | Promise<string | undefined>);

export interface ConnectOptions {
  /** Milliseconds until the call gives up, retries included: 20,000 unless given. */
  timeout?: number | undefined;
}

export interface RequestOptions extends ConnectOptions {
  token?: Token | undefined;
}

export function expectTimeout(timeout: unknown = DEFAULT_TIMEOUT): number {
  if (typeof timeout === 'number' && timeout > 0 && timeout <= MAX_TIMEOUT) return timeout;
  const message = `timeout must be a number of milliseconds, above 0 and at most ${MAX_TIMEOUT}.`;
  throw new QuorateError('invalid-argument', message);
}

/** The time, then each signer's number and token, as the bindings read them. */
export async function encodeAddressees(
  signers: readonly number[],
  now: number,
  token: Token | undefined,
): Promise<Uint8Array> {
  const tokens = await Promise.all(signers.map((issuer) => tokenFor(issuer, token)));
  const writer = new Writer().u64(now);
  return writer
    .list(signers.entries(), (_, [k, issuer]) => writer.u32(issuer).text(tokens[k] ?? ''))
    .finish();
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
  if (typeof text === 'string') return text.trim();
  const message = "token must be a string, or a function from an issuer's number to a string.";
  throw new QuorateError('invalid-argument', message);
}

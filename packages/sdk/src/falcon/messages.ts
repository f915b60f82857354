// The JSON that verifier and prover exchange.

import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';

const VERSION = 1;
const NONCE_BYTES = 32;
const MAX_TEXT_LENGTH = 4096;

/** What a verifier sends. Plain JSON. It names no origin, since a prover could not trust one. */
export interface Challenge {
  version: number;
  nonce: string;
}

/** What a prover sends back. Plain JSON. */
export interface ChallengeResponse {
  version: number;
  signature: string;
}

export function freshChallenge(): Challenge {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  return { version: VERSION, nonce: toBase64Url(nonce) };
}

export function responseOf(signature: Uint8Array): ChallengeResponse {
  return { version: VERSION, signature: toBase64Url(signature) };
}

export function nonceOf(challenge: unknown): Uint8Array {
  const nonce = read(challenge, 'challenge', 'nonce');
  if (nonce.length !== NONCE_BYTES) throw malformed('challenge', 'nonce');
  return nonce;
}

export function signatureOf(response: unknown): Uint8Array {
  return read(response, 'response', 'signature');
}

/** The bytes in a message's one field. The message is a value or JSON text. */
function read(message: unknown, what: string, field: string): Uint8Array {
  const parsed = typeof message === 'string' ? parse(message) : message;
  if (typeof parsed !== 'object' || parsed === null) throw malformed(what, field);
  const { version, [field]: text } = parsed as Record<string, unknown>;
  if (typeof version === 'number' && version !== VERSION) {
    const fault = `The ${what} is of another version. Update @quorate/sdk.`;
    throw new QuorateError('unsupported-version', fault);
  }
  const usable = typeof text === 'string' && text.length <= MAX_TEXT_LENGTH;
  if (version !== VERSION || !usable || Object.keys(parsed).length !== 2) {
    throw malformed(what, field);
  }
  return fromBase64Url(text, `The ${what}'s ${field}`);
}

function parse(text: string): unknown {
  try {
    return text.length <= MAX_TEXT_LENGTH ? JSON.parse(text.trim()) : undefined;
  } catch {
    return undefined;
  }
}

function malformed(what: string, field: string): QuorateError {
  const fault = `The ${what} must hold a version, a ${field} and nothing else. Pass it as it was made.`;
  return new QuorateError('malformed', fault);
}

import type { AbortOptions } from '../runtime/abort.js';
import { invalid } from '../runtime/errors.js';
import type { CommitteeFile } from '../protocol/file.js';
import type { Progress } from './progress.js';

const DEFAULT_TIMEOUT = 20_000;
const MAX_TIMEOUT = 600_000;
export const REQUEST_OPTIONS = ['token', 'timeout', 'onProgress'];

/** A token that is of no use without a key, such as the one from `signIn` of `@quorate/sdk/sign-in`. */
export interface BoundToken {
  /** A P-256 public key, uncompressed. */
  readonly key: Uint8Array;
  /** Signs by ECDSA with SHA-256, and gives r and s in 32 bytes each. */
  sign(message: Uint8Array): Promise<Uint8Array>;
  /** The day, as `YYYY-MM-DD`, with which a credential must end. Knowing it saves attempts. */
  readonly validUntil?: string | undefined;
  /** The text for one attempt at one issuer. */
  token(): string | Promise<string>;
}

/**
 * A sign-in token for the issuers' policy. An issuer can replay a plain token that it receives, so
 * wherever the issuers must not trust each other, pass a bound one, or a function that gives each
 * its own. A request calls that function once for each issuer, in turn, with the issuer's number in
 * `committee.file`, which a resharing can change.
 */
export type Token =
  | string
  | ((issuer: number) => string | undefined | Promise<string | undefined>)
  | BoundToken;

interface TimeoutOptions extends AbortOptions {
  /** Milliseconds until the call gives up, retries included: 20,000 unless given. */
  timeout?: number | undefined;
}

/** The options of `Committee.connect`. */
export interface ConnectOptions extends TimeoutOptions {
  /**
   * Hears of each newer committee file, already checked. Where holders sign in, store it and
   * connect with it next time, since the addresses in an old file may go away. An error from this
   * function is ignored.
   */
  onUpdate?: ((file: CommitteeFile) => unknown) | undefined;
  /** Lets `ws://` addresses off loopback be dialled. Anyone on the path can then read tokens. */
  allowPlainWs?: boolean | undefined;
}

/** What every request to a committee takes. */
export interface RequestOptions extends TimeoutOptions {
  /** For the issuers' policy, where it asks for a sign-in. */
  token?: Token | undefined;
  /** Hears of each step, and of each issuer's part in it. An error from this function is ignored. */
  onProgress?: ((progress: Progress) => unknown) | undefined;
}

/** What every request for a signature or a credential takes. */
export interface IssuanceOptions extends RequestOptions {
  /**
   * Strong blindness: the signers, even all together, learn no part of the signature. It costs
   * the wallet about 20 times the work, and 64 kB of traffic per signer.
   */
  hideSignature?: boolean | undefined;
}

export function expectTimeout(timeout: unknown = DEFAULT_TIMEOUT): number {
  if (typeof timeout === 'number' && timeout > 0 && timeout <= MAX_TIMEOUT) return timeout;
  throw invalid(`timeout must be a number of milliseconds, above 0 and at most ${MAX_TIMEOUT}.`);
}

export function expectListener<T>(value: T, name: string): T {
  if (value === undefined || typeof value === 'function') return value;
  throw invalid(`${name} must be a function.`);
}

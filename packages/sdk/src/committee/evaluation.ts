import { expectAtMost } from '../runtime/bytes.js';
import type { RequestOptions } from './options.js';

const MAX_INPUT_BYTES = 2 ** 20;

/** The options of `committee.evaluate`. */
export interface EvaluateOptions extends RequestOptions {
  /** Up to 1 MiB. No issuer sees it. */
  input: Uint8Array;
}

/** What `committee.evaluate` resolves to. */
export interface Evaluation {
  /** 32 bytes: the same for this input from any signers, and unpredictable without them. */
  output: Uint8Array;
  /** 48 bytes, already verified. With it, anyone can test guesses at the input. */
  proof: Uint8Array;
  /** The VRF key in the committee file. */
  publicKey: Uint8Array;
  /** The numbers of the issuers that made it. */
  signers: number[];
}

export function expectInput(value: unknown): Uint8Array {
  return expectAtMost(MAX_INPUT_BYTES, value, 'input');
}

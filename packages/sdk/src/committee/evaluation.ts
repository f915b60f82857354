import { expectBytes } from '../bytes.js';
import { QuorateError } from '../errors.js';
import type { RequestOptions } from './options.js';

const MAX_INPUT_BYTES = 2 ** 20;

export interface EvaluateOptions extends RequestOptions {
  /** Up to 1 MiB. No issuer sees it. */
  input: Uint8Array;
}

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

export function copyInput(value: unknown): Uint8Array {
  const input = expectBytes(value, 'input');
  if (input.length <= MAX_INPUT_BYTES) return new Uint8Array(input);
  const message = `input has ${input.length} bytes, and the limit is ${MAX_INPUT_BYTES}. Pass a hash of it instead.`;
  throw new QuorateError('limit-exceeded', message);
}

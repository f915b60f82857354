// Verifies what `committee.evaluate` gives, from the committee's public VRF key alone.

import { expectOptions, truncated } from './runtime/bytes.js';
import { fromHex } from './runtime/text.js';
import { expectInput } from './committee/evaluation.js';
import { credentials } from './wasm/credentials.js';

export { QuorateError, type ErrorCode } from './runtime/errors.js';
export type { WasmSource } from './runtime/compile.js';
export { init } from './wasm/verifier.js';

/** The options of `verify`. */
export interface VerifyOptions {
  /** The committee's VRF key, as bytes, or in hex as a committee file's `keys.vrf.publicKey`. */
  publicKey: Uint8Array | string;
  /** Up to 1 MiB. */
  input: Uint8Array;
  output: Uint8Array;
  proof: Uint8Array;
}

/** Longer than any key, output or proof. */
const OVERLONG = 128;

/**
 * Whether `output` is the one output for this input and key. Any wrong bytes give `false`.
 *
 * @throws `invalid-key` if the public key cannot be read.
 */
export async function verify(options: VerifyOptions): Promise<boolean> {
  // `signers` is allowed so that the result of `committee.evaluate` can be spread in.
  expectOptions(options, 'options', ['publicKey', 'input', 'output', 'proof', 'signers']);
  const given = options.publicKey;
  const key = typeof given === 'string' ? fromHex(given, 'publicKey') : given;
  const publicKey = truncated(OVERLONG, key, 'publicKey');
  const output = truncated(OVERLONG, options.output, 'output');
  const proof = truncated(OVERLONG, options.proof, 'proof');
  return credentials.call('vrfVerify', publicKey, expectInput(options.input), output, proof);
}

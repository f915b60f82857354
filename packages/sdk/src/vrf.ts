// Verifies what `committee.evaluate` gives, from the committee's public VRF key alone.

import { expectBytes, expectOptions } from './runtime/bytes.js';
import { fromHex } from './runtime/text.js';
import { copyInput } from './committee/evaluation.js';
import { credentials } from './wasm/credentials.js';

export { init, QuorateError, type ErrorCode, type WasmSource } from './signatures/common.js';

/** The options of `verify`. */
export interface VerifyOptions {
  /** The committee's VRF key, as bytes, or in hex as a committee file's `keys.vrf.publicKey`. */
  publicKey: Uint8Array | string;
  /** Up to 1 MiB. */
  input: Uint8Array;
  output: Uint8Array;
  proof: Uint8Array;
}

/** Longer than any key, output or proof. Of a longer one, Rust needs only enough to refuse it. */
const OVERLONG = 128;

/**
 * Whether `output` is the one output for this input and key. Any wrong bytes give `false`.
 *
 * @throws `invalid-key` if the public key cannot be read.
 */
export async function verify(options: VerifyOptions): Promise<boolean> {
  // `signers` is allowed so that the result of `committee.evaluate` can be spread in.
  expectOptions(options, 'options', ['publicKey', 'input', 'output', 'proof', 'signers']);
  const copy = (value: unknown, name: string): Uint8Array =>
    new Uint8Array(expectBytes(value, name).subarray(0, OVERLONG));
  const key = options.publicKey;
  const publicKey = copy(typeof key === 'string' ? fromHex(key, 'publicKey') : key, 'publicKey');
  const [output, proof] = [copy(options.output, 'output'), copy(options.proof, 'proof')];
  const input = copyInput(options.input);
  return credentials
    .call('vrfVerify', publicKey, input, output, proof)
    .finally(() => input.fill(0));
}

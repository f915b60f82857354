/**
 * Post-quantum signatures over NTRU lattices, and challenge-and-response authentication built on
 * them. They are unforgeable but not blind. The standard, FN-DSA, is not final.
 *
 * @packageDocumentation
 */

import type { AbortOptions } from './runtime/abort.js';
import type { WasmSource } from './runtime/compile.js';
import { falconModule } from './wasm/falcon.js';

export { QuorateError, type ErrorCode } from './runtime/errors.js';
export * from './falcon/authentication.js';
export type { Challenge, ChallengeResponse } from './falcon/messages.js';
export * from './falcon/signatures.js';
export { memoryRequestStore, type RequestStore } from './verifier/request-store.js';
export type { WasmSource } from './runtime/compile.js';

/**
 * Loads the WebAssembly now instead of on first use, from `source` if given.
 *
 * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
 */
export function init(source?: WasmSource, options?: AbortOptions): Promise<void> {
  return falconModule.init(source, options);
}

/**
 * ECDSA adaptor signatures on secp256k1 and P-256, after Tu, Chen and Zhang, "The Efficient
 * ECDSA-based Adaptor Signature Schemes".
 *
 * @packageDocumentation
 */

import { adaptorModule } from './wasm/adaptor.js';
import type { WasmSource } from './runtime/compile.js';

export type { Curve } from './adaptor/arguments.js';
export type { Lock } from './adaptor/lock.js';
export * from './adaptor/offline.js';
export * from './adaptor/online.js';
export type * from './adaptor/options.js';
export { QuorateError, type ErrorCode } from './runtime/errors.js';
export type { WasmSource } from './runtime/compile.js';

/**
 * Loads the WebAssembly now instead of on first use, from `source` if given. It is shared with
 * `@quorate/sdk/adaptor/dlc`, so one call serves both.
 *
 * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
 */
export function init(source?: WasmSource): Promise<void> {
  return adaptorModule.init(source);
}

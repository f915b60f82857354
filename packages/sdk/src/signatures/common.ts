// What `@quorate/sdk/bbs` and `@quorate/sdk/bbs-plus` both export.

import type { AbortOptions } from '../runtime/abort.js';
import type { WasmSource } from '../runtime/compile.js';
import { bbsModule } from '../wasm/bbs.js';

export { QuorateError, type ErrorCode } from '../runtime/errors.js';
export type { WasmSource } from '../runtime/compile.js';
export type { Suite } from './arguments.js';
export type {
  KeyPair,
  KeyPairOptions,
  ProveOptions,
  SignOptions,
  VerifyOptions,
  VerifyProofOptions,
} from './options.js';

/**
 * Loads the WebAssembly now instead of on first use, from `source` if given. It is shared with
 * `@quorate/sdk`, so one call serves both. Without `source`, Node prefers the native addon.
 *
 * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
 */
export function init(source?: WasmSource, options?: AbortOptions): Promise<void> {
  return bbsModule.init(source, options);
}

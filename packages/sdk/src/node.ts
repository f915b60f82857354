// The parts of the SDK that need Node.

import type { Backend } from './runtime/module.js';
import { credentials } from './wasm/verifier.js';

export { fileStore } from './vault/file.js';
export type { Backend };

/**
 * Whether credentials and BBS run on the native addon or on WebAssembly, and why if on the latter.
 * It loads the one or the other.
 *
 * @throws `wasm-load-failed` in Node, if `QUORATE_BACKEND` is `native` and the addon does not load.
 */
export function backend(): Promise<Backend> {
  return credentials.backend();
}

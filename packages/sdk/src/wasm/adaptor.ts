import { build } from '../generated/adaptor.js';
import { adaptorCodecs } from '../generated/codecs.js';
import type { AbortOptions } from '../runtime/abort.js';
import type { WasmSource } from '../runtime/compile.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of adaptor signatures. */
export const adaptorModule = /* @__PURE__ */ new WasmModule(build, adaptorCodecs);

/**
 * Loads the WebAssembly now instead of on first use, from `source` if given. One call serves
 * `@quorate/sdk/adaptor`, `@quorate/sdk/adaptor/dlc` and `@quorate/sdk/adaptor/schnorr`.
 *
 * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
 */
export function init(source?: WasmSource, options?: AbortOptions): Promise<void> {
  return adaptorModule.init(source, options);
}

import { build } from '../generated/adaptor.js';
import { adaptorCodecs } from '../generated/codecs.js';
import type { AdaptorBindings } from '../generated/types.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of adaptor signatures. */
export const adaptorModule: WasmModule<AdaptorBindings> = /* @__PURE__ */ new WasmModule(
  build,
  adaptorCodecs,
);

import { build } from '../generated/adaptor.js';
import { adaptorCodecs } from '../generated/codecs.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of adaptor signatures. */
export const adaptorModule = /* @__PURE__ */ new WasmModule(build, adaptorCodecs);

import { build, type Bindings } from '../generated/adaptor.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of adaptor signatures. */
export const adaptorModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build);

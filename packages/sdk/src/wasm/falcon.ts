import { build, type Bindings } from '../generated/falcon.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of Falcon signatures. */
export const falconModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build);

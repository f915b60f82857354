import { build, type Bindings } from '../generated/ntru.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of the forgeable NTRU scheme. Only `research/ntru` may import it. */
export const ntruModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build);

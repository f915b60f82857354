import { build } from '../generated/falcon.js';
import { falconCodecs } from '../generated/codecs.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of Falcon signatures. */
export const falconModule = /* @__PURE__ */ new WasmModule(build, falconCodecs);

import { build } from '../generated/falcon.js';
import { falconCodecs } from '../generated/codecs.js';
import type { FalconBindings } from '../generated/types.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of Falcon signatures. */
export const falconModule: WasmModule<FalconBindings> = /* @__PURE__ */ new WasmModule(
  build,
  falconCodecs,
);

import { build } from '../generated/ntru.js';
import { ntruCodecs } from '../generated/codecs.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly of the forgeable NTRU scheme. Only `research/ntru` may import it. */
export const ntruModule = /* @__PURE__ */ new WasmModule(build, ntruCodecs);

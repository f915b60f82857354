import { build, type Bindings } from '../generated/ntru.js';
import { Area } from './area.js';

/** The WebAssembly of the forgeable NTRU scheme. Only `research/ntru` may import it. */
export const ntruArea: Area<Bindings> = /* @__PURE__ */ new Area(build);

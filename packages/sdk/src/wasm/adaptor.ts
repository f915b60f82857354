import { build, type Bindings } from '../generated/adaptor.js';
import { Area } from './area.js';

/** The WebAssembly of adaptor signatures. */
export const adaptorArea: Area<Bindings> = /* @__PURE__ */ new Area(build);

import { build, type Bindings } from '../generated/falcon.js';
import { Area } from './area.js';

/** The WebAssembly of Falcon signatures. */
export const falconArea: Area<Bindings> = /* @__PURE__ */ new Area(build);

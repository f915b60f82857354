import { Area, type Engine as AreaEngine } from '@quorate/sdk/internal';

import { build, type Bindings } from './generated/issuer.js';

/** The instance that holds one issuer's secrets. */
export type Engine = AreaEngine<Bindings>;

/** The WebAssembly of issuers. */
export const issuerArea: Area<Bindings> = /* @__PURE__ */ new Area(build);

import { Area, chooseAddon, type Engine as AreaEngine } from '@quorate/sdk/internal';

import { build, revision, type Bindings } from './generated/issuer.js';

/** The instance that holds one issuer's secrets. */
export type Engine = AreaEngine<Bindings>;

/** The Rust code of issuers. */
export const issuerArea: Area<Bindings> = /* @__PURE__ */ new Area(build, () =>
  chooseAddon(build.name, revision, { beside: import.meta.url }),
);

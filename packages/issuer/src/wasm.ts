import {
  WasmModule,
  chooseAddon,
  type WasmInstance as AreaEngine,
} from '@quorate/sdk/internal/runtime';

import { build, revision, type Bindings } from './generated/issuer.js';

/** The instance that holds one issuer's secrets. */
export type WasmInstance = AreaEngine<Bindings>;

/** The Rust code of issuers. */
export const issuerModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build, () =>
  chooseAddon(build.name, revision, { beside: import.meta.url }),
);

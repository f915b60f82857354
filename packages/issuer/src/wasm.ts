import {
  chooseAddon,
  WasmModule,
  type WasmInstance as Instance,
} from '@quorate/sdk/internal/runtime';

import { build, revision, type Bindings } from './generated/issuer.js';

/** The instance that holds one issuer's secrets. */
export type WasmInstance = Instance<Bindings>;

/** The Rust code of issuers. */
export const issuerModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build, () =>
  chooseAddon(build.name, revision, { beside: import.meta.url }),
);

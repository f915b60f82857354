import {
  committeeCodecs,
  issuerCodecs,
  type BindingCodecs,
  type CommitteeBindings,
  type IssuerBindings,
} from '@quorate/sdk/internal/boundary';
import {
  chooseAddon,
  WasmModule,
  type WasmInstance as Instance,
} from '@quorate/sdk/internal/runtime';

import { build, revision } from './generated/issuer.js';

export type Bindings = CommitteeBindings & IssuerBindings;
export const codecs: BindingCodecs<Bindings> = { ...committeeCodecs, ...issuerCodecs };

/** The instance that holds one issuer's secrets. */
export type WasmInstance = Instance<Bindings>;

/** The Rust code of issuers. */
export const issuerModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(
  build,
  codecs,
  () => chooseAddon(build.name, revision, { beside: import.meta.url }),
);

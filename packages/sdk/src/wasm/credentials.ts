import { chooseAddon } from '#addon';

import { build, revision, type Bindings } from '../generated/credentials.js';
import { WasmModule } from '../runtime/module.js';

/** The Rust code of wallets and verifiers. */
export const credentials: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build, () =>
  chooseAddon(build.name, revision),
);

import { build, type Bindings } from '../generated/vault.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly that derives a wallet's key from its passphrase. */
export const vaultModule: WasmModule<Bindings> = /* @__PURE__ */ new WasmModule(build);

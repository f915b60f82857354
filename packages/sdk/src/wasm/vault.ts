import { build } from '../generated/vault.js';
import { vaultCodecs } from '../generated/codecs.js';
import { WasmModule } from '../runtime/module.js';

/** The WebAssembly that derives a wallet's key from its passphrase. */
export const vaultModule = /* @__PURE__ */ new WasmModule(build, vaultCodecs);

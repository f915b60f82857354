import { build, type Bindings } from '../generated/vault.js';
import { Area } from './area.js';

/** The WebAssembly that derives a wallet's key from its passphrase. */
export const vaultArea: Area<Bindings> = /* @__PURE__ */ new Area(build);

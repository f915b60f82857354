import { chooseAddon } from '#addon';

import { build, revision } from '../generated/credentials-base.js';
import { WasmModule } from '../runtime/module.js';

/**
 * The module of credentials. `bbs.ts`, `verifier.ts` and `credentials.ts` each give it the code that
 * their bindings run, by a call that a bundler may drop if nothing uses its result.
 */
export const base = /* @__PURE__ */ new WasmModule(build, {}, () =>
  chooseAddon(build.name, revision),
);

import { chooseAddon } from '#addon';

import { bbsCodecs } from '../generated/codecs.js';
import { build, revision } from '../generated/credentials-bbs.js';
import { WasmModule } from '../runtime/module.js';

/** The module of credentials. It has only the code of BBS, unless the app imports `credentials.ts` too. */
export const bbsModule = /* @__PURE__ */ new WasmModule(build, bbsCodecs, () =>
  chooseAddon(build.name, revision),
);

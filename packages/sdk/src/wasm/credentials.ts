import { chooseAddon } from '#addon';

import { build, revision, type Bindings } from '../generated/credentials.js';
import { Area } from './area.js';

/** The Rust code of wallets and verifiers. */
export const credentials: Area<Bindings> = /* @__PURE__ */ new Area(build, () =>
  chooseAddon(build.name, revision),
);

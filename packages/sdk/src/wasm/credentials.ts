import { chooseAddon } from '#addon';

import { build, revision } from '../generated/credentials.js';
import { committeeCodecs, credentialsCodecs } from '../generated/codecs.js';
import type { CommitteeBindings, CredentialsBindings } from '../generated/types.js';
import { WasmModule } from '../runtime/module.js';

/** The Rust code of wallets and verifiers. */
export const credentials = /* @__PURE__ */ new WasmModule<CommitteeBindings & CredentialsBindings>(
  build,
  { ...committeeCodecs, ...credentialsCodecs },
  () => chooseAddon(build.name, revision),
);

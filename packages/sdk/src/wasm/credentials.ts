import { bbsCodecs, committeeCodecs, credentialsCodecs } from '../generated/codecs.js';
import { build } from '../generated/credentials.js';
import type { BbsBindings, CommitteeBindings, CredentialsBindings } from '../generated/types.js';
import { base } from './base.js';

/** All the Rust code of credentials, which wallets need. */
export const credentials = /* @__PURE__ */ base.extend<
  BbsBindings & CommitteeBindings & CredentialsBindings
>(build, { ...bbsCodecs, ...committeeCodecs, ...credentialsCodecs });

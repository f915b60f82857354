import { committeeCodecs, credentialsCodecs } from '../generated/codecs.js';
import { build, type Binding } from '../generated/credentials-verifier.js';
import type { CommitteeBindings, CredentialsBindings } from '../generated/types.js';
import type { AbortOptions } from '../runtime/abort.js';
import type { WasmSource } from '../runtime/compile.js';
import { base } from './base.js';

/** The Rust code of verifiers. Its type has only the bindings for which the build kept the code. */
export const credentials = /* @__PURE__ */ base.extend<
  Pick<CommitteeBindings & CredentialsBindings, Binding>
>(build, { ...committeeCodecs, ...credentialsCodecs });

/**
 * Loads the WebAssembly now instead of on first use, from `source` if given. It is shared with
 * `@quorate/sdk/bbs`, so one call serves both. Without `source`, Node prefers the native addon.
 *
 * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
 */
export function init(source?: WasmSource, options?: AbortOptions): Promise<void> {
  return credentials.init(source, options);
}

import { committeeCodecs, credentialsCodecs } from '../generated/codecs.js';
import { build } from '../generated/credentials.js';
import type { CommitteeBindings, CredentialsBindings } from '../generated/types.js';
import type { AbortOptions } from '../runtime/abort.js';
import type { WasmSource } from '../runtime/compile.js';
import { bbsModule } from './bbs.js';

/** The Rust code of wallets and verifiers. A bundler may drop this call if nothing uses its result. */
export const credentials = /* @__PURE__ */ bbsModule.extend<
  CommitteeBindings & CredentialsBindings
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

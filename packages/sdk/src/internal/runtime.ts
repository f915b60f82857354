// Bytes, errors and WebAssembly, for the other Quorate packages.
// No public API: any release may change or remove any of this.

export {
  build as credentialsBuild,
  revision as credentialsRevision,
} from '../generated/credentials.js';
export {
  abortable,
  type AbortOptions,
  enqueue,
  expectAbortable,
  throwIfAborted,
} from '../runtime/abort.js';
export { concat, equalBytes, expectFlag, expectOptions, isBytes } from '../runtime/bytes.js';
export * from '../runtime/errors.js';
export type { WasmInstance } from '../runtime/instance.js';
export { type JsonLimits, parseJson, whyNotJson } from '../runtime/json.js';
export { WasmModule } from '../runtime/module.js';
export { decodeText, fromBase64Url, fromHex, toBase64Url, toHex } from '../runtime/text.js';
export { Reader, Writer } from '../runtime/wire.js';
export { credentials } from '../wasm/credentials.js';
export { chooseAddon } from '#addon';
export { openWebSocket } from '#websocket';
export { readText as readBody } from '../runtime/body.js';

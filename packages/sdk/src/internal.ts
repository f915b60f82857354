// What the other Quorate packages, the tests and the benchmarks share with the SDK.
// None of it is public API: any release may change it.

export * from './bytes.js';
export * from './committee/chain.js';
export * from './committee/file.js';
export * from './committee/frames.js';
export * from './committee/step.js';
export * from './credential/definition.js';
export * from './credential/question.js';
export * from './credential/schemas.js';
export * from './credential/values.js';
export * from './errors.js';
export * as credentialsBuild from './generated/credentials.js';
export { SCHEMES, SUITES } from './signatures/arguments.js';
export { checkPresentation } from './verifier/check.js';
export * from './wire.js';
export { Area, type AreaBuild, type Backend } from './wasm/area.js';
export type { WasmSource } from './wasm/compile.js';
export { credentials, type CredentialsEngine } from './wasm/credentials.js';
export type { Engine } from './wasm/engine.js';
export { swapRecordsOf, type SwapRecords, type SwapShelf } from './wallet/swaps.js';
export { chooseAddon } from '#addon';
export { openWebSocket } from '#websocket';

/**
 * ECDSA adaptor signatures on secp256k1 and P-256, after Tu, Chen and Zhang, "The Efficient
 * ECDSA-based Adaptor Signature Schemes".
 *
 * @packageDocumentation
 */

export type { Curve } from './adaptor/arguments.js';
export type { Lock } from './adaptor/lock.js';
export * from './adaptor/offline.js';
export * from './adaptor/online.js';
export type * from './adaptor/options.js';
export { QuorateError, type ErrorCode } from './runtime/errors.js';
export type { WasmSource } from './runtime/compile.js';
export { init } from './wasm/adaptor.js';

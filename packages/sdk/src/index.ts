export {
  Committee,
  type CommitteeSignature,
  type CommitteeSignOptions,
} from './committee/committee.js';
export type { CommitteeFile } from './committee/file.js';
export type { ConnectOptions, RequestOptions, Token } from './committee/options.js';
export type { Scheme, Suite } from './signatures/arguments.js';
export { init, QuorateError, type ErrorCode, type WasmSource } from './signatures/common.js';

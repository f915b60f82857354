/**
 * W3C Verifiable Credentials 2.0 with the `bbs-2023` cryptosuite, for types that have `w3c: true`.
 *
 * @packageDocumentation
 */

export type { W3cCredential } from './w3c/document.js';
export {
  deriveW3c,
  exportW3c,
  type DeriveW3cOptions,
  type ExportW3cOptions,
} from './w3c/holder.js';
export { verifyW3c, type VerifyW3cOptions } from './w3c/verify.js';

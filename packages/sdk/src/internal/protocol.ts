// What wallets and issuers must agree on: frames, committee files and definitions.
// No public API: any release may change or remove any of this.

export {
  attributesOf,
  definitionFields,
  expectDefinitions,
  findDefinition,
  laterVersion,
  nameOf,
  validFor,
} from '../credential/definition.js';
export { endOfCopy } from '../credential/copy.js';
export { decodeHead } from '../credential/heads.js';
export { predicatesOf } from '../credential/question.js';
export { decodeValues, valuesFromJson, valuesToJson } from '../credential/values.js';
export { LOOPBACK } from '../protocol/addresses.js';
export {
  catalogueFields,
  checkMarks,
  hasRevocable,
  type Marks,
  marksOf,
  typesOf,
} from '../protocol/catalogue.js';
export {
  type AskCertificates,
  checkEpoch,
  type Epoch,
  fetchPage,
  followChain,
  lastToIssue,
  PAGE_LENGTH,
} from '../protocol/chain.js';
export {
  certificateFields,
  type CommitteeWasm,
  decodeCommitteeFile,
  encodeCommitteeFile,
  selfAssertedOf,
  signingKey,
  toCommitteeFile,
} from '../protocol/file.js';
export {
  BUSY_CLOSE,
  decodeFrame,
  encodeFrame,
  type FailureFrame,
  type Frame,
  type GreetingFrame,
  LEASE_BYTES,
  MAX_ISSUER_FRAME,
  MAX_WALLET_FRAME,
  type RequestFrame,
} from '../protocol/frames.js';
export * from '../protocol/claims.js';
export { MAX_SIGN_IN_AGE, nonceFor, signedPartOf } from '../protocol/key-binding.js';
export { decodeMetadata, encodeMetadata, type Metadata } from '../protocol/metadata.js';
export { endOfDay, validityLimit } from '../protocol/validity.js';
export { schemasOf } from '../protocol/schemas.js';
export { checkPresentation } from '../verifier/check.js';
export { headerOf, isUsableName, messagesOf } from '../w3c/statements.js';

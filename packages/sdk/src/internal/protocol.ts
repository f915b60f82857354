// What wallets and issuers must agree on: frames, committee files and definitions.
// No public API: any release may change or remove any of this.

export { LOOPBACK } from '../protocol/addresses.js';
export { checkMarks, type Marks, marksOf, typesOf, writeAnnex } from '../protocol/annex.js';
export {
  type AskCertificates,
  type CheckCertificate,
  checkEpoch,
  type Epoch,
  fetchPage,
  followChain,
  lastToIssue,
  packCertificates,
  PAGE_LENGTH,
} from '../protocol/chain.js';
export {
  COMMITTEE_VERSION,
  decodeCommitteeFile,
  encodeCommitteeFile,
  selfAssertedOf,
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
  MAX_ISSUERS,
  MAX_WALLET_FRAME,
  type RequestFrame,
} from '../protocol/frames.js';
export { packMessages, readStep } from '../protocol/step.js';
export {
  attributesOf,
  findDefinition,
  TYPES,
  validFor,
  writeDefinition,
  writeDefinitions,
} from '../credential/definition.js';
export { readQuestion } from '../credential/question.js';
export { schemasOf } from '../protocol/schemas.js';
export { decodeValues } from '../credential/values.js';
export { SCHEMES, SUITES } from '../signatures/arguments.js';
export { checkPresentation } from '../verifier/check.js';

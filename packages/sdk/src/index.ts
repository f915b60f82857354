// Credentials: wallets, their connection to a committee of issuers, and verifiers.

export {
  Committee,
  type CommitteeSignature,
  type CommitteeSignOptions,
} from './committee/committee.js';
export type { EvaluateOptions, Evaluation } from './committee/evaluation.js';
export type { AbortOptions } from './runtime/abort.js';
export type { CommitteeFile } from './protocol/file.js';
export type { ClaimRule, DisplayNames, Provider, TypeNames } from './protocol/metadata.js';
export type { BoundToken, ConnectOptions, Token } from './committee/options.js';
export type { Progress } from './committee/progress.js';
export type { Scheme, Suite } from './signatures/arguments.js';
export { QuorateError, type ErrorCode } from './runtime/errors.js';
export type { WasmSource } from './runtime/compile.js';
export { init } from './wasm/verifier.js';
export { defineCredential } from './credential/definition.js';
export type { Presentation, PresentationRequest } from './credential/query.js';
export type {
  AttributeOptions,
  Attributes,
  AttributeSpecs,
  AttributeType,
  AttributeValue,
  CredentialDefinition,
  Predicate,
  Predicates,
  Question,
} from './credential/types.js';
export { indexedDbStore } from './vault/indexed-db.js';
export { backupId, exportLocked } from './vault/locked.js';
export { memoryStore } from './vault/memory.js';
export type { WalletStore } from './vault/store.js';
export type { VerifiedCredential } from './verifier/check.js';
export { memoryRequestStore, type RequestStore } from './verifier/request-store.js';
export type { RevocationOptions } from './verifier/revocation.js';
export type { TicketOptions } from './verifier/tickets.js';
export type { TrustedCommittee } from './verifier/trust.js';
export {
  Verifier,
  type CreateRequestOptions,
  type CredentialQuery,
  type FurtherCredentialQuery,
  type Verified,
  type VerifierOptions,
  type VerifyPresentationOptions,
} from './verifier/verifier.js';
export type { RenewOptions } from './wallet/renew.js';
export type { WalletRequestOptions } from './wallet/request.js';
export type { Imported } from './wallet/merge.js';
export type { Preview, PreviewedCredential, PreviewedTicket } from './wallet/present.js';
export type { Device } from './wallet/tickets.js';
export type { Credential } from './wallet/state.js';
export {
  Wallet,
  type PresentOptions,
  type RestoreOptions,
  type WalletOptions,
} from './wallet/wallet.js';

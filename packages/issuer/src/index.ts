// One issuer of a committee, its policy, and a local committee for development. It runs in Node.

export { QuorateError, type CommitteeFile } from '@quorate/sdk';
export { Issuer } from './issuer.js';
export { startLocalCommittee, type LocalCommittee, type LocalCommitteeOptions } from './local.js';
export { oidcPolicy, type OidcPolicyOptions, type ProvidersPolicyOptions } from './policy/oidc.js';
export type { IssuerCard } from './types/card.js';
export type {
  CeremonyOptions,
  CeremonyProgress,
  KeyGenerationOptions,
  ResharingOptions,
} from './types/ceremony.js';
export type { IssuerEvent } from './types/events.js';
export type {
  IssuerOptions,
  Limits,
  Quota,
  Quotas,
  RefreshOptions,
  StorageOptions,
} from './types/options.js';
export type {
  AccountPolicy,
  CredentialRequest,
  Decide,
  Decision,
  EvaluationRequest,
  MessagesRequest,
  Policy,
  PolicyRequest,
  Refusal,
  SignedIn,
  SignInAttempt,
} from './types/policy.js';
export type { Approved, ResetOptions, Revocation, RevokeOptions } from './types/revocation.js';
export type { BackupStatus, IssuerStatus, RevocationStatus } from './types/status.js';

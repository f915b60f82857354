export { QuorateError, type CommitteeFile } from '@quorate/sdk';
export type { CeremonyProgress } from './ceremony.js';
export {
  Issuer,
  type IssuerCard,
  type IssuerOptions,
  type KeyGenerationOptions,
} from './issuer.js';
export { startLocalCommittee, type LocalCommittee, type LocalCommitteeOptions } from './local.js';
export { oidcPolicy, type OidcPolicyOptions } from './oidc.js';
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
} from './policy.js';

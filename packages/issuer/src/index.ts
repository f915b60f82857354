export { QuorateError, type CommitteeFile } from '@quorate/sdk';
export type { CeremonyProgress } from './ceremony.js';
export {
  Issuer,
  type IssuerCard,
  type IssuerOptions,
  type KeyGenerationOptions,
} from './issuer.js';
export { startLocalCommittee, type LocalCommittee, type LocalCommitteeOptions } from './local.js';
export type { Decision, MessagesRequest, Policy, PolicyRequest } from './policy.js';

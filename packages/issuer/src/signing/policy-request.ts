import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import type { CheckedRequest } from '@quorate/sdk/internal/boundary';
import {
  attributesOf,
  decodeValues,
  laterVersion,
  nameOf,
  predicatesOf,
  selfAssertedOf,
} from '@quorate/sdk/internal/protocol';

import type { PolicyRequest } from '../types/policy.js';

type Envelope = Pick<PolicyRequest, 'issuer' | 'signers' | 'token' | 'account' | 'claims'>;

/** What Rust has checked and lets the policy see. */
export function toPolicyRequest(
  { raw, credential }: CheckedRequest,
  envelope: Envelope,
  file: CommitteeFile,
): PolicyRequest {
  const common = { ...envelope, attributes: {}, predicates: {} };
  if (raw) return { ...common, kind: 'messages', ...raw, messages: [...raw.messages] };
  if (!credential) return { ...common, kind: 'evaluation' };

  const { name, expires, question, values } = credential;
  const definition = file.credentials.find((each) => nameOf(each) === name) as CredentialDefinition;
  const [{ type }, all] = [definition, attributesOf(definition)];
  const disclosed = all.filter((_, index) => question.disclose.includes(index));
  const attributes = decodeValues(disclosed, values);
  return {
    ...common,
    kind: 'credential',
    type,
    ...laterVersion(definition),
    expires: new Date(expires * 1000),
    attributes,
    absent: disclosed.map(({ name }) => name).filter((name) => !Object.hasOwn(attributes, name)),
    hidden: all.filter(({ hidden }) => hidden).map(({ name }) => name),
    selfAsserted: selfAssertedOf(file, type),
    predicates: predicatesOf(all, question),
  };
}

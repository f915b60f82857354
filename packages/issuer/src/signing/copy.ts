// What a signer signs for a W3C copy. It is made of the values that the policy sees, and of nothing else.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import type { CredentialView } from '@quorate/sdk/internal/boundary';
import {
  attributesOf,
  endOfCopy,
  headerOf,
  messagesOf,
  nameOf,
  valuesToJson,
} from '@quorate/sdk/internal/protocol';
import { messageOf, QuorateError } from '@quorate/sdk/internal/runtime';

export async function copyOf(
  file: CommitteeFile,
  { name, expires, values }: CredentialView,
): Promise<[header: Uint8Array, messages: Uint8Array[]]> {
  const definition = file.credentials.find((each) => nameOf(each) === name) as CredentialDefinition;
  const committee = file.keys.bbs.publicKey;
  const terms = { type: definition.type, committee, expires: endOfCopy(definition, expires) };
  try {
    return [
      await headerOf(terms),
      messagesOf(terms, valuesToJson(attributesOf(definition), values)),
    ];
  } catch (error) {
    throw new QuorateError('invalid-request', messageOf(error));
  }
}

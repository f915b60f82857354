import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import {
  attributesOf,
  decodeValues,
  readQuestion,
  SCHEMES,
  selfAssertedOf,
  SUITES,
} from '@quorate/sdk/internal/protocol';
import type { Reader } from '@quorate/sdk/internal/runtime';

import type { PolicyRequest } from '../types/policy.js';

type Envelope = Pick<PolicyRequest, 'kind' | 'issuer' | 'signers' | 'token' | 'account' | 'claims'>;

/** Reads what Rust has checked and lets the policy see. */
export function readPolicyRequest(
  reader: Reader,
  envelope: Envelope,
  file: CommitteeFile,
): PolicyRequest {
  const { kind } = envelope;
  const common = { ...envelope, attributes: {}, predicates: {} };
  switch (kind) {
    case 'messages':
      return {
        ...common,
        kind,
        scheme: SCHEMES[reader.u8() as 0 | 1],
        suite: SUITES[reader.u8() as 0 | 1],
        header: reader.bytes(),
        messages: reader.list(Infinity, () => reader.optional(() => reader.bytes())),
      };
    case 'evaluation':
      return { ...common, kind };
    case 'credential': {
      const [type, expires] = [reader.text(), new Date(Number(reader.u64()) * 1000)];
      const definition = file.credentials.find(
        (each) => each.type === type,
      ) as CredentialDefinition;
      const all = attributesOf(definition);
      const { disclosed, predicates } = readQuestion(reader, all);
      const hidden = all.filter((each) => each.hidden).map(({ name }) => name);
      const attributes = decodeValues(
        disclosed,
        disclosed.map(() => reader.bytes()),
      );
      const absent = disclosed
        .map(({ name }) => name)
        .filter((name) => !Object.hasOwn(attributes, name));
      const selfAsserted = selfAssertedOf(file, type);
      return {
        ...common,
        kind,
        type,
        expires,
        attributes,
        absent,
        hidden,
        selfAsserted,
        predicates,
      };
    }
  }
}

import type { CredentialDefinition } from '@quorate/sdk';
import {
  attributesOf,
  checkMarks,
  marksOf,
  expectDefinitions,
  type Marks,
} from '@quorate/sdk/internal/protocol';

import { selfAssertedBy } from '../policy/terms.js';
import type { Policy } from '../types/policy.js';

/**
 * Adds to `selfAsserted` what the policy leaves unchecked. A hidden attribute needs no mark. If only
 * one `issuer` has this policy, it says nothing of an attribute that another owns.
 */
export function addPolicyMarks(
  selfAsserted: Marks,
  policy: Policy | undefined,
  credentials: readonly CredentialDefinition[],
  issuer?: number,
): Marks {
  expectDefinitions(credentials);
  checkMarks(selfAsserted, credentials);
  const marks = credentials.flatMap((definition) => {
    const { type } = definition;
    const unchecked = selfAssertedBy(policy, type);
    const names = attributesOf(definition)
      .filter(
        ({ name, hidden, owner }) =>
          marksOf({ selfAsserted }, type).includes(name) ||
          (unchecked.includes(name) && !hidden && (owner === issuer || !owner || !issuer)),
      )
      .map(({ name }) => name);
    return names.length > 0 ? [[type, names] as const] : [];
  });
  return Object.fromEntries(marks);
}

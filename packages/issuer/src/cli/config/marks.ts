import { marksOf, type Marks } from '@quorate/sdk/internal/protocol';

import { addPolicyMarks } from '../../ceremony/marks.js';
import type { Proposal } from '../../types/ceremony.js';
import type { Config } from './config.js';
import { policyIfAny } from './policy.js';

/** What the configuration marks, and what its policy, if it has one yet, leaves unchecked as `issuer`. */
export async function configuredMarks(config: Config, issuer: number): Promise<Marks> {
  const policy = await policyIfAny(config);
  return addPolicyMarks(config.selfAsserted ?? {}, policy, config.credentials, issuer);
}

/** The marks that `other` lacks, each as "name of type". */
export function marksBeyond(
  selfAsserted: Marks = {},
  other: Pick<Proposal, 'selfAsserted'> = {},
): string[] {
  return Object.entries(selfAsserted).flatMap(([type, names]) =>
    names
      .filter((name) => !marksOf(other, type).includes(name))
      .map((name) => `${name} of ${type}`),
  );
}

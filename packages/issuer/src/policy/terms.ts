import type { Provider } from '@quorate/sdk';

import type { AccountPolicy, Policy } from '../types/policy.js';

/** What the node must check of an `oidcPolicy`, since only it knows the committee. */
export interface OidcTerms {
  selfAsserted: (type: string) => readonly string[];
  /** The audiences that an issuer accepts, its own first. */
  audiences: (issuer: number) => readonly string[];
  providers?: readonly Provider[];
  /** Whether it says which types it issues. */
  namesTypes: boolean;
}

/** By each of a policy's functions, so that they still hold for a policy that wraps some of them. */
const termsByFunction = new WeakMap<object, OidcTerms>();

export function withOidcTerms(policy: AccountPolicy, terms: OidcTerms): AccountPolicy {
  const whole = { ...policy, selfAsserted: terms.selfAsserted };
  for (const each of Object.values(whole)) termsByFunction.set(each, terms);
  return whole;
}

export function oidcTermsOf(policy: Policy | undefined): OidcTerms | undefined {
  if (typeof policy !== 'object') return undefined;
  const functions = [policy.signIn, policy.decide, policy.selfAsserted];
  return functions.map((each) => each && termsByFunction.get(each)).find((terms) => terms);
}

/** The attributes that a policy says it leaves unchecked. The type need not have them all. */
export function selfAssertedBy(policy: Policy | undefined, type: string): readonly string[] {
  if (typeof policy !== 'object') return [];
  return [
    ...(policy.selfAsserted?.(type) ?? []),
    ...(oidcTermsOf(policy)?.selfAsserted(type) ?? []),
  ];
}

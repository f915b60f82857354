// Refuses a request of which the policy would check less than a verifier will take for checked.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { attributesOf, findDefinition, selfAssertedOf } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';
import type { Rules } from '../types/options.js';
import type { Policy, PolicyRequest } from '../types/policy.js';
import { oidcTermsOf, selfAssertedBy } from './terms.js';

interface Node {
  rules: Rules;
  file: CommitteeFile;
  issuer: number;
}

export function expectNamedTypes(policy: Policy, all: readonly CredentialDefinition[]): void {
  const reason = unnamedTypes(policy, all);
  if (reason) throw invalid(reason);
}

export function hasSignIn(policy: Policy | undefined): boolean {
  return typeof policy === 'object';
}

/** For a node that is to issue these types. */
export function expectSignIn(
  policy: Policy | undefined,
  all: readonly CredentialDefinition[] = [],
): void {
  const revocable = all.find(({ revocable }) => revocable);
  if (revocable && !hasSignIn(policy)) throw invalid(needsSignIn(revocable.type));
}

function needsSignIn(type: string): string {
  return `"${type}" is revocable, and only an account can be revoked. This node needs a policy with signIn.`;
}

/** Why this node refuses every request for a type, if it does. */
export function refusalOfType({ rules, file, issuer }: Node, type: string): string | undefined {
  if (findDefinition(file.credentials, type)?.revocable && !hasSignIn(rules.policy))
    return needsSignIn(type);
  const [unchecked, marked] = [selfAssertedBy(rules.policy, type), selfAssertedOf(file, type)];
  const unmarked = file.credentials
    .filter((definition) => definition.type === type)
    .flatMap(attributesOf)
    .filter(({ owner = issuer }) => owner === issuer)
    .find(({ name }) => unchecked.includes(name) && !marked.includes(name));
  if (!unmarked) return unnamedTypes(rules.policy, file.credentials);
  return `The policy does not check "${unmarked.name}" of "${type}", and the committee file does not mark it as self-asserted. Its operator must check it, or mark it by a resharing: \`quorate propose\`, or \`issuer.reshare({ selfAsserted })\`.`;
}

/** Why this node refuses the request, if it does. */
export function refusalOf(node: Node, request: PolicyRequest): string | undefined {
  const { policy, rawSigning } = node.rules;
  if (request.kind === 'credential') return refusalOfType(node, request.type);
  // From an open policy there is nothing to hide.
  if (request.kind !== 'messages' || policy === 'open') return undefined;
  const allowed = new Set(typeof rawSigning === 'object' ? rawSigning.hidden : []);
  const position = request.messages.findIndex((message, k) => !message && !allowed.has(k));
  if (position < 0) return undefined;
  return `The message at position ${position} must be shown, since rawSigning.hidden does not list it.`;
}

function unnamedTypes(policy: Policy, all: readonly CredentialDefinition[]): string | undefined {
  if (oidcTermsOf(policy)?.namesTypes !== false || all.length < 2) return undefined;
  const names = all.map(({ type }) => type).join(', ');
  return `The OpenID Connect policy must say which types a sign-in entitles to. Add "types" to it, with those that it issues of: ${names}.`;
}

// Whether a proposal's providers fit its types, so that no holder is the first to find out.

import type { CredentialDefinition, Provider } from '@quorate/sdk';
import { messageOf } from '@quorate/sdk/internal/node';
import { attributesOf, selfAssertedOf, valuesFromJson } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';
import { readField } from '../fields.js';
import { accountRuleOf, providerList } from '../policy/providers.js';
import type { Proposal } from '../types/ceremony.js';

export function checkProviders(given: readonly Provider[], proposal: Proposal): Provider[] {
  const providers = readField(providerList, given, 'providers');
  for (const provider of providers) {
    const fault = faultOf(provider, proposal);
    if (fault) throw invalid(`The provider "${provider.id}" ${fault}`);
  }
  return providers;
}

function faultOf(provider: Provider, proposal: Proposal): string | undefined {
  const { credentials = [], parent } = proposal;
  const { types, claims = {}, values = {} } = provider;
  const before = parent?.providers?.find(({ issuer }) => issuer === provider.issuer);
  if (before && accountRuleOf(before) !== accountRuleOf(provider))
    return `must keep the account rule ${accountRuleOf(before)}. Another would give each of its users a second account.`;

  const issued = credentials.map(({ type }) => type);
  if (!types && issued.length > 1)
    return `must say which types a sign-in entitles to. Add "types" with some of ${issued.join(', ')}.`;
  const unknown = types?.find((type) => !issued.includes(type));
  if (unknown !== undefined) return `has the type "${unknown}", which is not in credentials.`;

  const entitled = credentials.filter(({ type }) => types?.includes(type) ?? true);
  const given = [...Object.keys(claims), ...Object.keys(values)];
  const stray = given.find(
    (name) => !entitled.some((each) => Object.hasOwn(each.attributes, name)),
  );
  if (stray !== undefined) return `gives "${stray}", which is no attribute of its types.`;
  return entitled.map((each) => faultIn(each, provider, proposal)).find(Boolean);
}

function faultIn(
  definition: CredentialDefinition,
  { claims = {}, values = {} }: Provider,
  proposal: Proposal,
): string | undefined {
  const marked = selfAssertedOf(proposal, definition.type);
  for (const attribute of attributesOf(definition)) {
    const { name, hidden, owner, optional } = attribute;
    const subject = `"${name}" of "${definition.type}"`;
    const [isClaimed, isFixed] = [Object.hasOwn(claims, name), Object.hasOwn(values, name)];
    if (hidden && (isClaimed || isFixed)) return `gives ${subject}, which no issuer can see.`;
    if (owner && isClaimed)
      return `gives ${subject}, which only its owner may see. Every issuer reads the claims.`;
    if (!isClaimed && !isFixed && !owner && !optional && !marked.includes(name))
      return `does not give ${subject}. Add it to claims or values, or to the policy's selfAsserted.`;
    try {
      if (isFixed) valuesFromJson([attribute], { [name]: values[name] });
    } catch (error) {
      return `has a value that does not fit. ${messageOf(error)}`;
    }
  }
  return undefined;
}

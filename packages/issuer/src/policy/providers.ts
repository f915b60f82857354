// The form of a provider, which a policy, a configuration and a proposal share.

import type { ClaimRule, Provider } from '@quorate/sdk';
import { endOfDay } from '@quorate/sdk/internal/protocol';
import { z } from 'zod';

import { byName, either, isMapping, label, list, oneOf, parsed, section, text } from '../fields.js';
import { flag, must } from '../validation.js';
import { SECURE_URL, secureUrl } from './urls.js';

const filledList = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  list(item).refine(({ length }) => length > 0, 'is empty. Give it an entry.');

/** Without `mayBeMissing`, under which a holder could shed a limit by withholding its claim. */
const limitRule = {
  claim: either(Array.isArray, filledList(text), text),
  emptyIsAbsent: flag.optional(),
};
const claimRule = section({
  ...limitRule,
  convert: flag.optional(),
  mayBeMissing: flag.optional(),
});

export const claimSource: z.ZodType<string | ClaimRule> = either(isMapping, claimRule, text);

const day = parsed('a day such as 2030-09-30, or { claim: name }', (given) =>
  endOfDay(given) === undefined ? undefined : given,
);

const provider = section({
  id: parsed('up to 32 lower-case letters, digits and hyphens', (given) =>
    /^[a-z\d][a-z\d-]{0,31}$/.test(given) ? given : undefined,
  ),
  name: label,
  issuer: parsed(`the provider's identifier: a URL without a query, ${SECURE_URL}`, (given) =>
    secureUrl(given) && !/[?#\s]|\/\.well-known\//.test(given) ? given : undefined,
  ),
  clientId: parsed('text. Put a number in quotes', (given) => given || undefined),
  scope: parsed('scopes with spaces between them, with openid and no offline_access', (given) => {
    const scopes = given.split(/\s+/);
    const isFit = scopes.includes('openid') && !scopes.includes('offline_access');
    return isFit ? scopes.join(' ') : undefined;
  }).optional(),
  responseType: oneOf('code', 'id_token').optional(),
  types: filledList(text).optional(),
  claims: byName(claimSource).optional(),
  values: byName(
    z.union([z.string(), z.int(), z.boolean()], must('text, a whole number, true or false')),
  ).optional(),
  account: filledList(text).optional(),
  validUntil: either(isMapping, section(limitRule), day).optional(),
}).superRefine(({ claims = {}, values = {} }, context) => {
  for (const name of Object.keys(values).filter((each) => Object.hasOwn(claims, each)))
    context.addIssue({ code: 'custom', path: ['values', name], message: 'is in claims too.' });
});

export const providerList: z.ZodType<Provider[]> = list(provider).superRefine((all, context) => {
  for (const field of ['id', 'issuer'] as const) {
    const seen = new Set<string>();
    for (const [index, { [field]: value }] of all.entries()) {
      const message = 'is that of an earlier provider.';
      if (seen.has(value)) context.addIssue({ code: 'custom', path: [index, field], message });
      seen.add(value);
    }
  }
});

/** The claims that name an account. */
export function accountRuleOf({ account = ['sub'] }: Provider): string {
  return JSON.stringify(account);
}

// How attributes follow from a provider's claims. Wallets fill a card by it, and issuers check one.

import type { AttributeType } from '../credential/types.js';
import { isBytes } from '../runtime/bytes.js';
import type { ClaimRule, Provider } from './metadata.js';

/** What a provider says of its user, by the claims' names. */
export type Claims = Readonly<Record<string, unknown>>;

/** A fault is a sentence that names the attribute, and never the claim's value. */
export type Reading = { value: unknown } | { fault: string };

/** What a provider's operator must do, so that issuers get claims and no power to act for the user. */
export const CLAIMS_ADVICE =
  'enable one of these: the claims request parameter, DPoP, or profile claims in ID tokens (in oidc-provider: features.claimsParameter, features.dPoP, or conformIdTokenClaims: false).';

const JSON_TYPES = {
  string: 'string',
  date: 'string',
  bytes: 'string',
  integer: 'number',
  boolean: 'boolean',
};
const WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
};

/** An attribute or a claim may be called `constructor`. */
export function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

export function ruleOf(source: string | ClaimRule): ClaimRule {
  return typeof source === 'string' ? { claim: source } : source;
}

/** The claims that a provider's rules read, besides `sub`. */
export function claimsNamedBy({ claims = {}, account = [], validUntil }: Provider): string[] {
  const sources = [...Object.values(claims), ...account];
  if (typeof validUntil === 'object') sources.push(validUntil);
  const names = sources.map((source) => [ruleOf(source).claim].flat()[0] as string);
  return [...new Set(names)].filter((name) => name !== 'sub');
}

/** Drops `email` unless `email_verified` confirms it, and so on. Others need no confirmation. */
export function withoutUnverified(claims: Claims, confirmed: readonly string[] = []): Claims {
  const isVouchedFor = ([name]: [string, unknown]): boolean => {
    const verified = own(claims, `${name}_verified`);
    if (verified === undefined) return !confirmed.includes(name);
    return verified === true || verified === 'true';
  };
  return Object.fromEntries(Object.entries(claims).filter(isVouchedFor));
}

/** The ID token's word counts before UserInfo's, which counts only if it is of the same person. */
export function claimsOf(idToken: Claims, userInfo: Claims = {}): Claims {
  const vouched = (claims: Claims): Claims => withoutUnverified(claims, ['email', 'phone_number']);
  const { iss, sub } = idToken;
  // The policy finds the provider's rules by `iss`, so no `iss_verified` may unseat it.
  return { ...(userInfo.sub === sub && vouched(userInfo)), ...vouched(idToken), iss, sub };
}

/** Gives `undefined` for no value. `type` is the attribute's, where it is known. */
export function readClaim(
  attribute: string,
  type: AttributeType | undefined,
  rule: ClaimRule,
  claims: Claims,
): Reading {
  const path = [rule.claim].flat();
  const [name] = path as [string];
  const found = path.reduce<unknown>((outer, step) => own(Object(outer) as Claims, step), claims);
  if (found === undefined && !rule.mayBeMissing) return { fault: missing(attribute, name, claims) };
  const claim = name === 'birthdate' ? wholeDate(found) : found;
  if (claim === undefined || claim === null || (claim === '' && rule.emptyIsAbsent))
    return { value: undefined };
  const wanted = type && JSON_TYPES[type];
  if (claim === '' && wanted !== 'string') {
    return {
      fault: `The provider sends "${attribute}" as empty text. If that means no value, the operators must set emptyIsAbsent for it.`,
    };
  }
  const value = rule.convert ? converted(claim, wanted) : claim;
  if (!wanted || typeof value === wanted || isBytes(value)) return { value };
  const [sent, isConvertible] = [WORDS[typeof claim], typeof converted(claim, wanted) === wanted];
  const advice = isConvertible ? ' The operators must set convert for it.' : '';
  return {
    fault: `The provider sends "${attribute}" as ${sent ?? 'a list or an object'}, and the attribute takes ${WORDS[wanted]}.${advice}`,
  };
}

/** The last day of a credential, unchecked, by a provider's `validUntil`. */
export function readValidUntil({ validUntil }: Provider, claims: Claims): Reading {
  if (typeof validUntil !== 'object') return { value: validUntil };
  return readClaim('validUntil', 'date', validUntil, claims);
}

export function unverified(attribute: string, claim: string, claims: Claims): string | undefined {
  if (Object.hasOwn(claims, claim) || !Object.hasOwn(claims, `${claim}_verified`)) return undefined;
  return `The provider has not verified "${attribute}". Confirm it there, and sign in again.`;
}

function missing(attribute: string, claim: string, claims: Claims): string {
  return (
    unverified(attribute, claim, claims) ??
    `The provider did not send the claim "${claim}". If the account has it, the provider's operator must allow its scope, and ${CLAIMS_ADVICE}`
  );
}

/** A `birthdate` may be a year alone, or have the year 0000 (OpenID Connect Core, 5.1). Neither is a date. */
function wholeDate(claim: unknown): unknown {
  if (typeof claim !== 'string') return claim;
  return /^(\d{4}|0000-\d\d-\d\d)$/.test(claim.trim()) ? undefined : claim.trim();
}

function converted(claim: unknown, wanted: string | undefined): unknown {
  if (wanted === 'string') return Number.isSafeInteger(claim) ? String(claim) : claim;
  const text = typeof claim === 'string' ? claim.trim().toLowerCase() : '';
  if (wanted === 'number') return /^[+-]?\d{1,15}$/.test(text) ? Number(text) + 0 : claim;
  return text === 'true' || text === 'false' ? text === 'true' : claim;
}

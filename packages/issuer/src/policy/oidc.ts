// A policy that trusts an OpenID Connect provider for who the holder is and what is true of them.

import { expectOptions } from '@quorate/sdk/internal/runtime';
import type { JSONWebKeySet } from 'jose';

import { invalid } from '../errors.js';
import type { AccountPolicy, Decide, Refusal } from '../types/policy.js';
import { mismatch, own, type ClaimMap } from './claims.js';
import { withOidcTerms } from './terms.js';
import { checkToken, keysOf } from './token.js';

/** The options of `oidcPolicy`. */
export interface OidcPolicyOptions {
  /** The provider's identifier, exactly as in `iss`. */
  issuer: string;
  /** The wanted `aud`. No two issuers may have the same, or one could use a holder's token at the other. */
  audience: string | ((issuer: number) => string);
  /** What a token may name besides, in `aud` or `azp`. One that names anything else is refused. */
  otherAudiences?: readonly string[] | undefined;
  /** The provider's public keys, or their URL: https, or http on loopback. */
  jwks: JSONWebKeySet | string | URL;
  /** The `typ` in a token's header, such as `at+jwt` for access tokens. `JWT` or none, unless given. */
  tokenType?: string | undefined;
  /** The types that it issues. A committee with several needs this, unless `claims` is a function. */
  types?: readonly string[] | undefined;
  /** The claim that each attribute must equal. As a function of the type, `undefined` refuses that type. */
  claims?: ClaimMap | ((type: string) => ClaimMap | undefined) | undefined;
  /** Attributes that the holder may choose. Hidden ones must be here; any other that the issuer sees, here or in `claims`. */
  selfAsserted?: readonly string[] | ((type: string) => readonly string[]) | undefined;
  /** Decides further once the attributes match. Without it, raw messages are refused. */
  decide?: Decide | undefined;
}

const OPTIONS = [
  'issuer',
  'audience',
  'otherAudiences',
  'jwks',
  'tokenType',
  'types',
  'claims',
  'selfAsserted',
  'decide',
];
/**
 * Signs holders in by a JWT of an OpenID Connect provider, and issues only attributes that equal its claims.
 *
 * @throws `invalid-argument`, naming the option at fault.
 */
export function oidcPolicy(options: OidcPolicyOptions): AccountPolicy {
  const {
    issuer,
    audience,
    otherAudiences = [],
    jwks,
    tokenType = 'JWT',
    types,
    claims = {},
    selfAsserted = [],
    decide,
  } = expectOptions(options, 'options', OPTIONS);
  expectText(issuer, 'issuer');
  expectNames(otherAudiences, 'otherAudiences');
  if (decide !== undefined && typeof decide !== 'function')
    throw invalid('decide must be a function.');
  const audienceOf = checkedLookup(audience, (value) => expectText(value, 'audience'));
  const claimsOf = checkedLookup(claims, expectClaimMap);
  const selfAssertedOf = checkedLookup(selfAsserted, (value) => expectNames(value, 'selfAsserted'));
  const issued = types === undefined ? undefined : expectNames(types, 'types');
  const provider = { issuer, keys: keysOf(jwks), tokenType: expectText(tokenType, 'tokenType') };
  const audiences = (number: number): string[] => [audienceOf(number), ...otherAudiences];
  const mapOf = (type: string): ClaimMap | undefined =>
    issued?.includes(type) === false ? undefined : claimsOf(type);

  const policy: AccountPolicy = {
    signIn: async ({ token, issuer: number }) => checkToken(token, provider, audiences(number)),
    decide(request) {
      if (request.kind !== 'credential')
        return decide ? decide(request) : refusal('It signs only credentials.');
      const map = mapOf(request.type);
      if (!map) return refusal(`It does not issue "${request.type}".`);
      const reason = mismatch(request, map, selfAssertedOf(request.type));
      if (reason) return refusal(reason);
      return decide ? decide(request) : true;
    },
  };
  return withOidcTerms(policy, {
    audiences,
    namesTypes: issued !== undefined || typeof claims === 'function',
    selfAsserted(type) {
      const map = mapOf(type);
      return map ? selfAssertedOf(type).filter((name) => own(map, name) === undefined) : [];
    },
  });
}

/** An option that is a value, checked now, or a function, whose results are checked as they come. */
function checkedLookup<Key, T>(
  option: T | ((key: Key) => T),
  check: (value: unknown) => T,
): (key: Key) => T {
  if (typeof option === 'function') return (key) => check((option as (key: Key) => unknown)(key));
  const value = check(option);
  return () => value;
}

function expectText(value: unknown, name: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw invalid(`${name} must be a string that is not empty.`);
}

function expectNames(value: unknown, name: string): readonly string[] {
  if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value;
  throw invalid(`${name} must be a list of strings.`);
}

function expectClaimMap(value: unknown): ClaimMap | undefined {
  if (value === undefined) return undefined;
  const sources = Object.values(expectOptions(value as object, 'claims'));
  if (sources.every((source) => typeof source === 'string' || typeof source === 'function'))
    return value as ClaimMap;
  throw invalid("claims must map each attribute to a claim's name or to a function.");
}

function refusal(reason: string): Refusal {
  return { allow: false, reason };
}

// A policy that trusts an OpenID Connect provider for who the holder is and what is true of them.

import type { Provider } from '@quorate/sdk';
import { own, withoutUnverified } from '@quorate/sdk/internal/protocol';
import { expectOptions } from '@quorate/sdk/internal/runtime';
import type { JSONWebKeySet } from 'jose';

import { invalid } from '../errors.js';
import { isMapping, readField } from '../fields.js';
import type { AccountPolicy, Decide } from '../types/policy.js';
import { mismatch, type ClaimMap } from './claims.js';
import { refusal } from './decide.js';
import { providerPolicy } from './provider-policy.js';
import { claimSource, providerList } from './providers.js';
import { withOidcTerms } from './terms.js';
import { checkToken, keysOf } from './token.js';

/** The options of `oidcPolicy` for holders who sign in once, by `signIn` of `@quorate/sdk/sign-in`. */
export interface ProvidersPolicyOptions extends Pick<OidcPolicyOptions, 'selfAsserted' | 'decide'> {
  /** Where holders may sign in. Each counts only while the committee file has it too. */
  providers: readonly Provider[];
}

/** The options of `oidcPolicy` for holders who bring a token for each issuer. */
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

const COMMON_OPTIONS = ['selfAsserted', 'decide'];
const BEARER_OPTIONS = [
  'issuer',
  'audience',
  'otherAudiences',
  'jwks',
  'tokenType',
  'types',
  'claims',
];

/**
 * Signs holders in at OpenID Connect providers, and issues only attributes that equal their claims.
 *
 * @throws `invalid-argument`, naming the option at fault.
 */
export function oidcPolicy(options: ProvidersPolicyOptions | OidcPolicyOptions): AccountPolicy {
  const known = 'providers' in expectOptions(options) ? ['providers'] : BEARER_OPTIONS;
  expectOptions(options, 'options', [...known, ...COMMON_OPTIONS]);
  const { selfAsserted = [], decide = onlyCredentials } = options;
  if (typeof decide !== 'function') throw invalid('decide must be a function.');
  const selfAssertedOf = checkedLookup(selfAsserted, (value) => expectNames(value, 'selfAsserted'));
  if (!('providers' in options)) return bearerPolicy(options, selfAssertedOf, decide);
  const providers = readField(providerList, options.providers, 'providers');
  return providerPolicy(providers, selfAssertedOf, decide);
}

const onlyCredentials: Decide = ({ kind }) =>
  kind === 'credential' || refusal('It signs only credentials.');

function bearerPolicy(
  options: OidcPolicyOptions,
  selfAssertedOf: (type: string) => readonly string[],
  decide: Decide,
): AccountPolicy {
  const {
    issuer,
    audience,
    otherAudiences = [],
    jwks,
    tokenType = 'JWT',
    types,
    claims = {},
  } = options;
  expectText(issuer, 'issuer');
  expectNames(otherAudiences, 'otherAudiences');
  const audienceOf = checkedLookup(audience, (value) => expectText(value, 'audience'));
  const claimsOf = checkedLookup(claims, expectClaimMap);
  const issued = types === undefined ? undefined : expectNames(types, 'types');
  const provider = { issuer, keys: keysOf(jwks), tokenType: expectText(tokenType, 'tokenType') };
  const audiences = (number: number): string[] => [audienceOf(number), ...otherAudiences];
  const mapOf = (type: string): ClaimMap | undefined =>
    issued?.includes(type) === false ? undefined : claimsOf(type);

  const policy: AccountPolicy = {
    async signIn({ token, issuer: number, providers = [] }) {
      const accepted = audiences(number);
      // Every issuer sees the tokens of that client.
      if (providers.some((each) => each.issuer === issuer && each.clientId === accepted[0]))
        return refusal("Its audience is the wallet's client id. Its operator must use providers.");
      const checked = await checkToken(token, provider, accepted);
      if ('reason' in checked) return checked;
      const { payload } = checked;
      return { account: JSON.stringify([issuer, payload.sub]), claims: withoutUnverified(payload) };
    },
    decide(request) {
      if (request.kind !== 'credential') return decide(request);
      const map = mapOf(request.type);
      if (!map) return refusal(`It does not issue "${request.type}".`);
      const reason = mismatch(request, map, selfAssertedOf(request.type));
      return reason ? refusal(reason) : decide(request);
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
  for (const [name, source] of Object.entries(expectOptions(value as object, 'claims'))) {
    if (isMapping(source)) readField(claimSource, source, `claims.${name}`);
    else if (typeof source !== 'string' && typeof source !== 'function')
      throw invalid("claims must map each attribute to a claim's name, a rule or a function.");
  }
  return value as ClaimMap;
}

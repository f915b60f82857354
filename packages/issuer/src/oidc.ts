// A policy that trusts an OpenID Connect provider for who the holder is and what is true of them.

import type { AttributeValue } from '@quorate/sdk';
import {
  equalBytes,
  expectOptions,
  isBytes,
  LOOPBACK,
  QuorateError,
  toBase64Url,
} from '@quorate/sdk/internal';
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  errors,
  jwtVerify,
  type JSONWebKeySet,
  type JWTPayload,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
} from 'jose';

import { invalid } from './errors.js';
import type { AccountPolicy, CredentialRequest, Decide, Refusal } from './policy.js';

type Claims = Readonly<Record<string, unknown>>;
/** From attributes to the name of a claim, or to a function that gives the value from all claims. */
type ClaimMap = Readonly<Record<string, string | ((claims: Claims) => unknown)>>;

/** The options of `oidcPolicy`. */
export interface OidcPolicyOptions {
  /** The provider's identifier, exactly as in `iss`. */
  issuer: string;
  /** The wanted `aud`. With one per issuer's number, a token for one issuer is useless at another. */
  audience: string | ((issuer: number) => string);
  /** Audiences that a token may name besides. One that names any other is refused. */
  otherAudiences?: readonly string[] | undefined;
  /** The provider's public keys, or their URL: https, or http on loopback. */
  jwks: JSONWebKeySet | string | URL;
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
  'claims',
  'selfAsserted',
  'decide',
];
const ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
const CLOCK_TOLERANCE_SECONDS = 30;
/** OpenID Connect Core, section 2. */
const MAX_SUBJECT_LENGTH = 255;
/** In milliseconds: keys are kept ten minutes, and an unknown one is looked up at most every five seconds. */
const FETCHING = { cacheMaxAge: 600_000, cooldownDuration: 5_000, timeoutDuration: 5_000 };
const CLAIM_REASONS = new Map([
  ['iss', 'The token is from another provider.'],
  ['aud', 'The token is for another audience. Get one for this issuer.'],
  ['exp', 'The token has no valid expiry.'],
  ['nbf', 'The token is not valid yet.'],
]);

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
  const keys = keysOf(jwks);
  const rules = {
    issuer,
    algorithms: ALGORITHMS,
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };

  return {
    async signIn({ token, issuer: number }) {
      const wanted = audienceOf(number);
      let payload: JWTPayload;
      try {
        payload = await verify(token.trim(), keys, { ...rules, audience: wanted });
      } catch (error) {
        return refusal(reasonFor(error));
      }
      const { aud = [], sub } = payload;
      if ([aud].flat().some((each) => each !== wanted && !otherAudiences.includes(each))) {
        return refusal('The token names other audiences too. Get one for this issuer alone.');
      }
      if (typeof sub !== 'string' || sub === '' || sub.length > MAX_SUBJECT_LENGTH) {
        return refusal('The token has no valid subject.');
      }
      return { account: JSON.stringify([issuer, sub]), claims: payload };
    },

    decide(request) {
      if (request.kind !== 'credential')
        return decide ? decide(request) : refusal('It signs only credentials.');
      const map = claimsOf(request.type);
      if (!map) return refusal(`It does not issue "${request.type}".`);
      return (
        mismatch(request, map, selfAssertedOf(request.type)) ?? (decide ? decide(request) : true)
      );
    },
  };
}

/** Tries each key that fits, since a token need not name its key. */
async function verify(
  token: string,
  keys: JWTVerifyGetKey,
  rules: JWTVerifyOptions,
): Promise<JWTPayload> {
  try {
    return (await jwtVerify(token, keys, rules)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return (await jwtVerify(token, key, rules)).payload;
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

/** Our own words, as those of `jose` can quote the token. Throws what is not the token's fault. */
function reasonFor(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'The token has expired. Sign in again.';
  if (error instanceof errors.JWTClaimValidationFailed)
    return CLAIM_REASONS.get(error.claim) ?? 'The token has an invalid claim.';
  if (error instanceof errors.JOSEAlgNotAllowed)
    return 'The token must be signed with RSA, ECDSA or Ed25519.';
  if (
    error instanceof errors.JWKSNoMatchingKey ||
    error instanceof errors.JWSSignatureVerificationFailed
  ) {
    return 'The token is not signed by a key of the provider.';
  }
  if (
    [errors.JWSInvalid, errors.JWTInvalid, errors.JOSENotSupported].some(
      (kind) => error instanceof kind,
    )
  ) {
    return 'The token is not a signed JWT.';
  }
  throw error;
}

function keysOf(jwks: OidcPolicyOptions['jwks']): JWTVerifyGetKey {
  const keys =
    typeof jwks === 'string' || jwks instanceof URL
      ? createRemoteJWKSet(expectUrl(jwks), FETCHING)
      : localKeys(jwks);
  return async (header, token) => {
    try {
      return await keys(header, token);
    } catch (cause) {
      if (
        cause instanceof errors.JWKSNoMatchingKey ||
        cause instanceof errors.JWKSMultipleMatchingKeys
      )
        throw cause;
      throw new QuorateError(
        'unreachable',
        "The provider's keys cannot be fetched or read. Check jwks.",
        { cause },
      );
    }
  };
}

function localKeys(jwks: JSONWebKeySet): JWTVerifyGetKey {
  const keys: unknown = (jwks as Partial<JSONWebKeySet> | undefined)?.keys;
  const isPublic = (key: unknown): boolean =>
    typeof key === 'object' && key !== null && 'kty' in key && !('d' in key || 'k' in key);
  if (Array.isArray(keys) && keys.length > 0 && keys.every(isPublic))
    return createLocalJWKSet(jwks);
  throw invalid('jwks must be a URL, or { keys } with one or more public keys as JWK.');
}

function expectUrl(given: string | URL): URL {
  const url = URL.canParse(String(given)) ? new URL(given) : undefined;
  const secure =
    url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname));
  if (url && secure && !url.username && !url.password) return url;
  throw invalid(
    'The URL in jwks must be https, or http on loopback, with no user name or password.',
  );
}

/** The refusal for the first attribute that the token does not bear out. */
function mismatch(
  { attributes, absent, hidden, claims }: CredentialRequest,
  map: ClaimMap,
  selfAsserted: readonly string[],
): Refusal | undefined {
  // Nobody sees a hidden attribute, so a claim for it would be a check that never runs.
  const unchecked = hidden.find(
    (name) => own(map, name) !== undefined || !selfAsserted.includes(name),
  );
  if (unchecked !== undefined)
    return refusal(`"${unchecked}" is hidden, so it can only be self-asserted.`);
  for (const name of [...Object.keys(attributes), ...absent]) {
    const source = own(map, name);
    if (source === undefined) {
      if (!selfAsserted.includes(name))
        return refusal(`It has no claim to check "${name}" against.`);
    } else if (
      !matches(
        own(attributes, name),
        typeof source === 'string' ? claimNamed(claims, source) : source(claims),
      )
    ) {
      return refusal(`"${name}" does not match the signed-in account.`);
    }
  }
  return undefined;
}

/** A `birthdate` may be a year alone, or have the year 0000 (OpenID Connect Core, 5.1). Neither is a date. */
function claimNamed(claims: Claims, name: string): unknown {
  const claim = own(claims, name);
  if (name !== 'birthdate' || typeof claim !== 'string') return claim;
  return /^(\d{4}|0000-\d\d-\d\d)$/.test(claim.trim()) ? undefined : claim.trim();
}

/** `value` is canonical already. JSON has no bytes, so a claim gives them in base64url. */
function matches(value: AttributeValue | undefined, claim: unknown): boolean {
  if (isBytes(value))
    return isBytes(claim) ? equalBytes(value, claim) : claim === toBase64Url(value);
  return value === (typeof claim === 'string' ? claim.normalize('NFC') : (claim ?? undefined));
}

/** An attribute or a claim may be called `constructor`. */
function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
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

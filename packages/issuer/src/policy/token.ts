// Checks that a JWT is the provider's word that somebody has signed in at this issuer.

import { QuorateError } from '@quorate/sdk/internal/runtime';
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  errors,
  jwtVerify,
  type JSONWebKeySet,
  type JWTPayload,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
  type JWTVerifyResult,
} from 'jose';

import { invalid } from '../errors.js';
import type { Refusal } from '../types/policy.js';
import { SECURE_URL, secureUrl } from './urls.js';

interface TokenRules {
  issuer: string;
  keys: JWTVerifyGetKey;
  /** The `typ` of its tokens. */
  tokenType: string;
}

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
export const CLOCK_TOLERANCE_SECONDS = 30;
/** OpenID Connect Core, section 2. */
const MAX_SUBJECT_LENGTH = 255;
/** In milliseconds: keys are kept ten minutes, and an unknown one is looked up at most every five seconds. */
const FETCHING = { cacheMaxAge: 600_000, cooldownDuration: 5_000, timeoutDuration: 5_000 };
/** Our own words, as those of `jose` can quote the token. */
const REASONS = [
  ['The token has expired. Sign in again.', errors.JWTExpired],
  ['The token must be signed with RSA, ECDSA or Ed25519.', errors.JOSEAlgNotAllowed],
  [
    'The token is not signed by a key of the provider.',
    errors.JWKSNoMatchingKey,
    errors.JWSSignatureVerificationFailed,
  ],
  ['The token is not a signed JWT.', errors.JWSInvalid, errors.JWTInvalid, errors.JOSENotSupported],
] as const;
const CLAIM_REASONS = new Map([
  ['iss', 'The token is from another provider.'],
  ['aud', 'The token is for another audience. Get one for this issuer.'],
  ['exp', 'The token has no valid expiry.'],
  ['nbf', 'The token is not valid yet.'],
]);

/** `audiences` are all that the token may name, and it must name the first. */
export async function checkToken(
  token: string,
  { issuer, keys, tokenType }: TokenRules,
  audiences: readonly string[],
): Promise<{ payload: JWTPayload } | Refusal> {
  let verified: JWTVerifyResult;
  try {
    verified = await verify(token.trim(), keys, {
      issuer,
      audience: audiences.slice(0, 1),
      algorithms: ALGORITHMS,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
  } catch (error) {
    return { allow: false, reason: reasonFor(error) };
  }
  const reason = misuse(verified, tokenType, audiences);
  return reason ? { allow: false, reason } : verified;
}

export function isAccountPart(claim: unknown): boolean {
  return typeof claim === 'string' && claim !== '' && claim.length <= MAX_SUBJECT_LENGTH;
}

/** A provider signs many kinds of token with the same key. */
function misuse(
  { protectedHeader: { typ = 'JWT' }, payload }: JWTVerifyResult,
  tokenType: string,
  audiences: readonly unknown[],
): string | undefined {
  const { aud = [], azp, sub } = payload;
  if ('events' in payload) return 'The token reports a logout or another event, not a sign-in.';
  if (mediaType(typ) !== mediaType(tokenType))
    return `The token is not of the type ${tokenType}, which the policy's tokenType asks for.`;
  if ('cnf' in payload) return 'The token is bound to a key, which this issuer cannot check.';
  if (![aud].flat().every((each) => audiences.includes(each)))
    return 'The token names other audiences too. Get one for this issuer alone.';
  if (azp !== undefined && !audiences.includes(azp))
    return "The token was given to an application that is not among the policy's otherAudiences.";
  return isAccountPart(sub) ? undefined : 'The token has no valid subject.';
}

/** RFC 7515, section 4.1.9. */
function mediaType(typ: unknown): unknown {
  return typeof typ === 'string' ? typ.toLowerCase().replace(/^application\//, '') : undefined;
}

/** Tries each key that fits, since a token need not name its key. */
async function verify(
  token: string,
  keys: JWTVerifyGetKey,
  rules: JWTVerifyOptions,
): Promise<JWTVerifyResult> {
  try {
    return await jwtVerify(token, keys, rules);
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return await jwtVerify(token, key, rules);
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

/** Throws what is not the token's fault. */
function reasonFor(error: unknown): string {
  if (error instanceof errors.JWTClaimValidationFailed)
    return CLAIM_REASONS.get(error.claim) ?? 'The token has an invalid claim.';
  for (const [reason, ...kinds] of REASONS)
    if (kinds.some((kind) => error instanceof kind)) return reason;
  throw error;
}

export function keysOf(jwks: JSONWebKeySet | string | URL): JWTVerifyGetKey {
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
  const url = secureUrl(given);
  if (url) return url;
  throw invalid(`The URL in jwks must be ${SECURE_URL}.`);
}

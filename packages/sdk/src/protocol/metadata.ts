// The display names and sign-in providers of a committee file. A certificate holds them as
// canonical JSON (RFC 8785), and issuers check their contents before they sign it.

import canonicalize from 'canonicalize';

import { MAX_METADATA_BYTES } from '../generated/types.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { copyJson, parseJson } from '../runtime/json.js';

/** What people are shown in place of keys and identifiers. */
export interface DisplayNames {
  /** The committee as a whole. */
  committee?: string | undefined;
  /** By each issuer's `url`. */
  issuers?: Record<string, string> | undefined;
  /** By type. */
  types?: Record<string, TypeNames> | undefined;
}

/** The display names of one type of credential. */
export interface TypeNames {
  /** The type itself, such as `Student card`. */
  name?: string | undefined;
  /** By attribute. */
  attributes?: Record<string, string> | undefined;
  /** The attributes that are shown first, in this order. The rest follow by name. */
  order?: string[] | undefined;
}

/** How an attribute follows from a claim, where the claim's name alone does not say enough. */
export interface ClaimRule {
  /** The claim's name, or the path to a nested one, such as `['address', 'country']`. */
  claim: string | string[];
  /** Reads `"3"` as a number, `"true"` as a boolean, or a whole number as text, to suit the attribute. */
  convert?: boolean | undefined;
  /** Reads `""` as no value. */
  emptyIsAbsent?: boolean | undefined;
  /** Reads a missing claim as no value. A holder can hide a claim by not asking for it. */
  mayBeMissing?: boolean | undefined;
}

/** An OpenID Connect provider at which holders sign in. */
export interface Provider {
  /** Lower-case letters, digits and hyphens. It is the last part of the provider's redirect address. */
  id: string;
  /** What holders call it. */
  name: string;
  /** Its identifier, exactly as in `iss`. Its endpoints and keys are discovered from that. */
  issuer: string;
  /** The wallet's public client at the provider, which must serve nothing else. */
  clientId: string;
  /** `'openid profile'` unless given. */
  scope?: string | undefined;
  /** `'code'` unless given. Use `'id_token'` where the token endpoint needs a secret or lacks CORS. */
  responseType?: 'code' | 'id_token' | undefined;
  /** The types that a sign-in entitles to. A committee with several needs this. */
  types?: string[] | undefined;
  /** By attribute, the claim that it must equal. */
  claims?: Record<string, string | ClaimRule> | undefined;
  /** By attribute, the value that it has for all of this provider's users. */
  values?: Record<string, string | number | boolean> | undefined;
  /** The claims that, with `issuer`, name one person for good: `['sub']` unless given. */
  account?: string[] | undefined;
  /** The last day on which a credential is valid, as `YYYY-MM-DD` or as the claim that gives it. */
  validUntil?: string | ClaimRule | undefined;
}

export interface Metadata {
  names?: DisplayNames | undefined;
  providers?: readonly Provider[] | undefined;
}

const LIMITS = { length: MAX_METADATA_BYTES, depth: 6, values: MAX_METADATA_BYTES };
const SUBJECT = 'The list of names and providers';

export function encodeMetadata({ names, providers }: Metadata): string {
  if (names === undefined && providers === undefined) return '';
  try {
    return canonicalize(copyJson({ names, providers }, LIMITS, SUBJECT) ?? NaN) as string;
  } catch (error) {
    throw error instanceof QuorateError
      ? error
      : invalid('names and providers must be plain JSON.');
  }
}

export function decodeMetadata(text: string): { names?: DisplayNames; providers?: Provider[] } {
  const metadata = text === '' ? {} : parseJson(text, LIMITS, SUBJECT);
  // Any other spelling or field would not survive the way through a committee file.
  if (metadata instanceof Object && encodeMetadata(metadata) === text) return metadata;
  throw new QuorateError('invalid-committee', `${SUBJECT} in a certificate cannot be read.`);
}

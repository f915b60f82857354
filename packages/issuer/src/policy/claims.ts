// Compares a credential's attributes with a token's claims.

import type { AttributeValue } from '@quorate/sdk';
import { equalBytes, isBytes, toBase64Url } from '@quorate/sdk/internal/runtime';

import type { CredentialRequest } from '../types/policy.js';

/** What a token says, by the claims' names. */
type Claims = Readonly<Record<string, unknown>>;
/** From attributes to the name of a claim, or to a function that gives the value from all claims. */
export type ClaimMap = Readonly<Record<string, string | ((claims: Claims) => unknown)>>;

/** Says which attribute the token does not bear out, if any. */
export function mismatch(
  { attributes, absent, hidden, claims, selfAsserted: marked }: CredentialRequest,
  map: ClaimMap,
  selfAsserted: readonly string[],
): string | undefined {
  // Nobody sees a hidden attribute, so a claim for it would be a check that never runs.
  const unchecked = hidden.find(
    (name) => own(map, name) !== undefined || !selfAsserted.includes(name),
  );
  if (unchecked !== undefined) return `"${unchecked}" is hidden, so it can only be self-asserted.`;
  for (const name of [...Object.keys(attributes), ...absent]) {
    const source = own(map, name);
    if (source === undefined) {
      if (!selfAsserted.includes(name)) return `It has no claim to check "${name}" against.`;
      if (!marked.includes(name))
        return `The committee file does not mark "${name}" as self-asserted.`;
    } else if (
      !matches(
        own(attributes, name),
        typeof source === 'string' ? claimNamed(claims, source) : source(claims),
      )
    ) {
      return typeof source === 'string' && !(source in claims) && `${source}_verified` in claims
        ? `The provider has not verified "${name}". Confirm it there, and sign in again.`
        : `"${name}" does not match the signed-in account.`;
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
export function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

// Compares a credential's attributes with a provider's claims.

import type { AttributeType, AttributeValue, ClaimRule } from '@quorate/sdk';
import {
  own,
  readClaim,
  unverified,
  type Claims,
  type Reading,
} from '@quorate/sdk/internal/protocol';
import { equalBytes, isBytes, toBase64Url } from '@quorate/sdk/internal/runtime';

import type { CredentialRequest } from '../types/policy.js';

/** From attributes to a claim's name, a rule, or a function that gives the value from all claims. */
export type ClaimMap = Readonly<
  Record<string, string | ClaimRule | ((claims: Readonly<Record<string, unknown>>) => unknown)>
>;

/** Says which attribute the claims do not bear out, if any. */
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
    const [source, value] = [own(map, name), own(attributes, name)];
    if (source === undefined) {
      if (!selfAsserted.includes(name)) return `It has no claim to check "${name}" against.`;
      if (!marked.includes(name))
        return `The committee file does not mark "${name}" as self-asserted.`;
      continue;
    }
    const reading = read(name, value, source, claims);
    if ('fault' in reading) return reading.fault;
    if (matches(value, reading.value)) continue;
    return (
      (typeof source === 'string' && unverified(name, source, claims)) ||
      `"${name}" does not match the signed-in account.`
    );
  }
  return undefined;
}

function read(
  name: string,
  value: AttributeValue | undefined,
  source: ClaimMap[string],
  claims: Claims,
): Reading {
  if (typeof source === 'function') return { value: source(claims) };
  const rule = typeof source === 'string' ? { claim: source, mayBeMissing: true } : source;
  return readClaim(name, typeOf(value), rule, claims);
}

/** Dates and bytes are text in a claim too. */
function typeOf(value: AttributeValue | undefined): AttributeType | undefined {
  if (value === undefined) return undefined;
  if (typeof value === 'boolean') return 'boolean';
  return typeof value === 'number' ? 'integer' : 'string';
}

/** `value` is canonical already. JSON has no bytes, so a claim gives them in base64url. */
function matches(value: AttributeValue | undefined, claim: unknown): boolean {
  if (isBytes(value))
    return isBytes(claim) ? equalBytes(value, claim) : claim === toBase64Url(value);
  return value === (typeof claim === 'string' ? claim.normalize('NFC') : (claim ?? undefined));
}

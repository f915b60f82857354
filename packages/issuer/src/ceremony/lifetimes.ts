import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { findDefinition, typesOf, validFor } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';

const DAY = 86_400;
const FIVE_MINUTES = 300;

/** Whether a number of seconds is more likely to be meant as days, as 30, 365 and 3650 are. */
export function looksLikeDays(seconds: number): boolean {
  return seconds < DAY && seconds % FIVE_MINUTES !== 0;
}

/** Refuses a new definition with such a `validFor`, since it could never be corrected. */
export function checkLifetimes(
  credentials: readonly CredentialDefinition[] = [],
  shortLived: unknown = [],
  parent?: CommitteeFile,
): void {
  if (!Array.isArray(shortLived)) throw invalid('shortLived must be a list of credential types.');
  const known = typesOf(parent ?? {});
  for (const definition of credentials) {
    const [{ type }, seconds] = [definition, validFor(definition)];
    if (!looksLikeDays(seconds) || shortLived.includes(type) || findDefinition(known, definition))
      continue;
    throw invalid(
      `validFor is in seconds, so "${type}" would last ${seconds} s. For days, write ${seconds} * 86_400. If seconds are meant, pass shortLived: ['${type}'].`,
    );
  }
}

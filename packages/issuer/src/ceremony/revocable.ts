import type { CredentialDefinition } from '@quorate/sdk';
import { expectDefinitions, findDefinition } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';

/** Settles `revocable` where a definition leaves it out: as in the `known` types, or else by `fallback`. */
export function withRevocable(
  credentials: readonly CredentialDefinition[],
  known: readonly CredentialDefinition[],
  fallback: boolean,
): CredentialDefinition[] {
  expectDefinitions(credentials);
  return credentials.map((definition) => {
    const earlier = findDefinition(known, definition.type);
    const isRevocable = definition.revocable ?? (earlier ? earlier.revocable : fallback);
    const isUnsaid = fallback && definition.revocable === undefined && !earlier?.w3c;
    if (definition.w3c && (isRevocable || isUnsaid)) {
      const remedy = earlier?.revocable
        ? 'Add a type with a new name for it'
        : 'Write revocable: false to accept that';
      throw invalid(
        `A W3C copy cannot be revoked, so it would outlive a revocation of "${definition.type}". ${remedy}, or leave w3c out.`,
      );
    }
    return isRevocable ? { ...definition, revocable: true } : definition;
  });
}

import type { CredentialDefinition } from '@quorate/sdk';
import { expectDefinitions, findDefinition } from '@quorate/sdk/internal/protocol';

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
    return isRevocable ? { ...definition, revocable: true } : definition;
  });
}

import type { CommitteeFile } from './file.js';
import type { Schema } from '../credential/query.js';

/** Every version of the `types`, which are those that a checked committee file issues unless given. */
export function schemasOf(
  { credentials, retired = [], keys }: CommitteeFile,
  types = credentials.map(({ type }) => type),
): Schema[] {
  return (
    [...credentials, ...retired]
      .filter(({ type }) => types.includes(type))
      // A type can gain or lose its W3C copy, and stays the same type.
      .map(({ w3c: _, ...definition }) => ({
        definition,
        committee: keys.bbs.publicKey,
        publicKey: keys[definition.scheme ?? 'bbs'].publicKey,
      }))
  );
}

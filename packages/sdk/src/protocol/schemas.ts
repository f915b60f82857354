import type { CommitteeFile } from './file.js';
import type { Schema } from '../credential/query.js';

/** The types of credential that a checked committee file offers, and then their earlier versions. */
export function schemasOf({ credentials, retired = [], keys }: CommitteeFile): Schema[] {
  const issued = new Set(credentials.map(({ type }) => type));
  return [...credentials, ...retired.filter(({ type }) => issued.has(type))].map((definition) => ({
    definition,
    committee: keys.bbs.publicKey,
    publicKey: keys[definition.scheme ?? 'bbs'].publicKey,
  }));
}

import type { CommitteeFile } from './file.js';
import type { Schema } from '../credential/query.js';

/** The types of credential that a checked committee file offers. */
export function schemasOf({ credentials, keys }: CommitteeFile): Schema[] {
  return credentials.map((definition) => ({
    definition,
    committee: keys.bbs.publicKey,
    publicKey: keys[definition.scheme ?? 'bbs'].publicKey,
  }));
}

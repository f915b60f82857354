// What a renewal leaves in the wallet.

import { nameOf } from '../credential/definition.js';
import type { StoredCredential } from './state.js';

export function afterRenewal(
  old: StoredCredential,
  fresh: StoredCredential,
): { credential: StoredCredential; keepsOld: boolean } {
  const isUnchanged = Object.entries(old.attributes).every(
    ([name, value]) => fresh.attributes[name] === value,
  );
  // An app may have shown the values under the old id, so that must not come to stand for others.
  if (!isUnchanged) return { credential: fresh, keepsOld: false };
  // After a reset the old one is dead, however long it would last.
  if (old.handle !== fresh.handle) return { credential: fresh, keepsOld: false };
  // Some verifiers may not know the new version yet.
  if (nameOf(old.definition) !== nameOf(fresh.definition))
    return { credential: fresh, keepsOld: old.expires * 1000 > Date.now() };
  // If the old one lasts longer, it only gains a W3C copy that it lacked.
  return {
    credential: old.expires > fresh.expires ? { ...fresh, ...old } : { ...fresh, id: old.id },
    keepsOld: false,
  };
}

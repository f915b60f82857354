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
  const longer = old.expires > fresh.expires ? old : { ...fresh, id: old.id };
  return {
    credential: withLaterCopy(longer, longer === old ? fresh : old),
    keepsOld: false,
  };
}

/** `other` has the same values, so its W3C copy serves as well. */
export function withLaterCopy(own: StoredCredential, { copy }: StoredCredential): StoredCredential {
  return copy && copy.expires > (own.copy?.expires ?? 0) ? { ...own, copy } : own;
}

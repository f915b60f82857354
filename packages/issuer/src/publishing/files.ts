// What an issuer serves to verifiers by HTTP. It needs only the store, so a former member serves it too.

import { fromBase64Url } from '@quorate/sdk/internal/runtime';
import { LRUCache } from 'lru-cache';

import { hasList, readList, readState } from '../store/revocation-state.js';
import type { Store } from '../store/store.js';

/** Gives the file for what follows `/revocation/` in a path: `head`, or a list's digest. */
export function revocationFiles(store: Store): (name: string) => Promise<Uint8Array | undefined> {
  // All who download a list at once share its bytes.
  const lists = new LRUCache<string, Uint8Array>({
    max: 2,
    ignoreFetchAbort: true,
    fetchMethod: (digest) => store.read((sql) => readList(sql, digest)),
  });
  return async (name) => {
    if (name !== 'head') {
      const isThere = lists.has(name) || (await store.read((sql) => hasList(sql, name)));
      return isThere ? lists.fetch(name) : undefined;
    }
    const { published } = await store.read((sql) => readState(sql, 'published'));
    return published && fromBase64Url(published.head);
  };
}

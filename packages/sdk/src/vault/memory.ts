import { sameBlob, type WalletStore } from './store.js';

/** A store that lasts as long as the object does, for tests. */
export function memoryStore(): WalletStore {
  return { ...slot(), passkey: slot() };
}

function slot(): WalletStore {
  let blob: Uint8Array | undefined;
  return {
    read: () => Promise.resolve(blob?.slice()),
    replace(expected, next) {
      const unchanged = sameBlob(blob, expected);
      if (unchanged) blob = new Uint8Array(next);
      return Promise.resolve(unchanged);
    },
  };
}

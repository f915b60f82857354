// The keys of recovery files.

import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import type { SwapStore } from '@quorate/sdk/internal/wallet';

import { invalid } from '../common/errors.js';
import { derive, randomHex } from '../protocol/keys.js';

const KEY_BYTES = 32;

export interface FileKey {
  /** In hex. */
  key: string;
  /** The key under a passphrase, for the file to carry. A watcher's file has none. */
  wrapped?: Uint8Array;
}

export interface PassphraseKey extends FileKey {
  /** Changes with the wallet's passphrase. */
  name: string;
}

/** Wrapped ahead of time, so that making a file need not wait. */
export async function newPassphraseKey(store: SwapStore): Promise<PassphraseKey> {
  const key = randomHex(KEY_BYTES);
  return { key, ...(await store.wrap(key)) };
}

/** The same for all files of one swap, so a watcher is told it once. */
export function watcherKey(seed: string): FileKey {
  return { key: toHex(derive(fromHex(seed), 'watcher', KEY_BYTES)) };
}

export function expectKey(text: unknown): string {
  const key = typeof text === 'string' ? text.replace(/\s/g, '').toLowerCase() : '';
  if (/^[0-9a-f]{64}$/.test(key)) return key;
  throw invalid("A watcher's key is 64 hex digits. Copy it again.");
}

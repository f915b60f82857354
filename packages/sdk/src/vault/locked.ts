// What can be done with a store or a backup without its passphrase.

import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { toHex } from '../runtime/text.js';
import { fromBackup, toBackup } from './backup.js';
import { parse } from './envelope.js';
import { indexedDbStore } from './indexed-db.js';
import { checkedStore, type WalletStore } from './store.js';

/**
 * The `id` of the wallet that a backup is of. Nothing vouches for it until the backup is opened.
 *
 * @throws `damaged` or `unsupported-version`.
 */
export async function backupId(backup: string | Uint8Array): Promise<string> {
  return toHex(await idOfBackup(backup));
}

export async function idOfBackup(backup: string | Uint8Array): Promise<Uint8Array> {
  return (await parse(fromBackup(backup), 'backup')).id;
}

/**
 * A backup of a wallet that is not open, or `undefined` if the store is empty. Only the wallet's
 * passphrase opens it. A browser's `store` defaults to IndexedDB.
 *
 * @throws `damaged`, `unsupported-version` or `storage-failed`.
 */
export async function exportLocked(
  options: { store?: WalletStore | undefined } & AbortOptions = {},
): Promise<string | undefined> {
  const { store, signal } = expectAbortable(options, ['store']);
  const blob = await abortable(checkedStore(store ?? indexedDbStore()).read(), signal);
  if (blob === undefined) return undefined;
  await parse(blob, 'stored wallet');
  return toBackup(blob);
}

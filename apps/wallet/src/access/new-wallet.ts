// A wallet is built in memory and then stored whole, so that a failure changes nothing.

import { exportLocked, memoryStore, Wallet, type Imported, type WalletStore } from '@quorate/sdk';

import { saveBackupFile } from '../backup/download.js';
import { recordBackup } from '../backup/record.js';
import type { Backup } from '../backup/restore.js';
import { codeOf } from '../shared/errors.js';
import { store } from './stored.js';

export class WeakPassphrase extends Error {}

/** For a call whose only argument that can be invalid is a new passphrase. */
export function nameWeakness(error: unknown): never {
  throw codeOf(error) === 'invalid-argument' ? new WeakPassphrase() : error;
}

/** What the user has agreed to for the wallet that the browser holds, if it holds one. */
export type Replace = 'nothing' | 'erase' | 'save-copy';

export interface Draft {
  imported: Imported;
  install(replace: Replace): Promise<Wallet>;
}

export async function createWallet(passphrase: string, replace: Replace): Promise<Wallet> {
  const { staged, commit } = stage();
  const wallet = await Wallet.open({ passphrase, store: staged }).catch(nameWeakness);
  await commit(replace);
  return wallet;
}

/** Opens a backup and stores nothing yet. */
export async function draftFrom(backup: Backup, newPassphrase?: string): Promise<Draft> {
  const { staged, commit } = stage();
  const options = { passphrase: backup.passphrase, newPassphrase, store: staged };
  const { wallet, imported } = await Wallet.restore(backup.bytes, options).catch(nameWeakness);
  return {
    imported,
    async install(replace) {
      await commit(replace);
      await recordBackup(wallet, imported.credentials);
      return wallet;
    },
  };
}

/** Downloads the stored wallet as a backup, which its passphrase opens if that comes to mind. */
export async function saveLockedCopy(): Promise<void> {
  const copy = await exportLocked({ store });
  if (copy) saveBackupFile('locked-copy', copy);
}

/** A store that is in memory until `commit`, and the browser's from then on. */
function stage(): { staged: WalletStore; commit: (replace: Replace) => Promise<void> } {
  let current = memoryStore();
  return {
    staged: {
      read: () => current.read(),
      replace: (...args) => current.replace(...args),
      passkey: store.passkey,
    },
    async commit(replace) {
      const old = replace === 'nothing' ? undefined : await store.read();
      if (replace === 'save-copy') await saveLockedCopy();
      if (!(await store.replace(old, (await current.read()) as Uint8Array)))
        throw new Error('Another tab has just changed the wallet in this browser. Try again.');
      current = store;
      // The replaced wallet's passkey would still open its backups.
      await store.passkey?.replace(await store.passkey.read(), new Uint8Array());
    },
  };
}

// Where the wallet is kept, and how it gets there.

import { indexedDbStore, memoryStore, Wallet, type WalletStore } from '@quorate/sdk';

import { recordRestored } from '../backup/record.js';
import { announcingWrites } from '../shared/changes.js';
import { codeOf } from '../shared/errors.js';

const browserStore = announcingWrites(indexedDbStore());

export class WeakPassphrase extends Error {}

export interface Backup {
  bytes: Uint8Array;
  passphrase: string;
}

export async function hasWallet(): Promise<boolean> {
  return (await browserStore.read()) !== undefined;
}

export async function unlockWallet(passphrase: string): Promise<Wallet> {
  // Opening an empty store would quietly make a new wallet.
  if (await hasWallet()) return Wallet.open({ passphrase, store: browserStore });
  throw new Error('This browser no longer holds a wallet. Reload the page.');
}

interface NewWallet {
  passphrase: string;
  backup?: Backup | undefined;
  /** The user has agreed to lose the wallet that the browser holds. */
  replace: boolean;
}

/** Builds the wallet in memory and stores it whole, so that a failure changes nothing. */
export async function installWallet({ passphrase, backup, replace }: NewWallet): Promise<Wallet> {
  let current = memoryStore();
  const store: WalletStore = {
    read: () => current.read(),
    replace: (...args) => current.replace(...args),
  };
  const wallet = await Wallet.open({ passphrase, store }).catch((error: unknown) => {
    throw codeOf(error) === 'invalid-argument' ? new WeakPassphrase() : error;
  });
  try {
    if (backup)
      recordRestored(
        (await wallet.import(backup.bytes, { passphrase: backup.passphrase })).credentials,
      );
    const old = replace ? await browserStore.read() : undefined;
    if (!(await browserStore.replace(old, (await current.read()) as Uint8Array)))
      throw new Error('Another tab has just stored a wallet. Reload the page to unlock it.');
  } catch (error) {
    wallet.close();
    throw error;
  }
  current = browserStore;
  return wallet;
}

/** Throws what restoring the backup would, and stores nothing. */
export async function checkBackup({ bytes, passphrase }: Backup): Promise<void> {
  const trial = await Wallet.open({ passphrase: crypto.randomUUID(), store: memoryStore() });
  await trial.import(bytes, { passphrase }).finally(() => trial.close());
}

// Where the wallet is kept, and how it gets there.

import { indexedDbStore, memoryStore, Wallet, type WalletStore } from '@quorate/sdk';

const browserStore = indexedDbStore();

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
  backup?: Uint8Array;
  /** The user has agreed to lose the wallet that the browser holds. */
  replace: boolean;
}

/** Builds the wallet in memory and stores it whole, so that a failure changes nothing. */
export async function installWallet({ passphrase, backup, replace }: NewWallet): Promise<Wallet> {
  let current = memoryStore();
  const store: WalletStore = {
    read: () => current.read(),
    replace: (expected, next) => current.replace(expected, next),
  };
  const wallet = await Wallet.open({ passphrase, store });
  try {
    if (backup) await wallet.import(backup, { passphrase });
    const old = replace ? await browserStore.read() : undefined;
    if (!(await browserStore.replace(old, (await current.read()) as Uint8Array)))
      throw new Error('Another tab has just stored a wallet. Reload the page to unlock it.');
  } catch (error) {
    wallet.close();
    throw error;
  }
  current = browserStore;
  // Asks the browser not to evict it. A no changes nothing.
  navigator.storage.persist().catch(() => undefined);
  return wallet;
}

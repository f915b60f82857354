// Where the wallet is kept, and what can be told of it while it is locked.

import { backupId, exportLocked, indexedDbStore, Wallet, type WalletStore } from '@quorate/sdk';
import { passkeyStatus, type PasskeyStatus } from '@quorate/sdk/passkey';
import { useEffect, useState } from 'preact/hooks';

import { announcingWrites, watchStore } from '../shared/changes.js';
import { codeOf } from '../shared/errors.js';

const database = indexedDbStore();
export const store: WalletStore = {
  ...announcingWrites(database),
  passkey: announcingWrites(database.passkey as WalletStore),
};

export interface Stored {
  exists: boolean;
  /** Missing also for a wallet that cannot be read. */
  id?: string;
  passkey: PasskeyStatus;
}

export async function readStored(): Promise<Stored> {
  try {
    const [copy, passkey] = await Promise.all([exportLocked({ store }), passkeyStatus({ store })]);
    return copy ? { exists: true, id: await backupId(copy), passkey } : { exists: false, passkey };
  } catch (error) {
    if (isUnreadable(error)) return { exists: true, passkey: 'unsupported' };
    throw error;
  }
}

export function isUnreadable(error: unknown): boolean {
  const code = codeOf(error);
  return code === 'damaged' || code === 'unsupported-version' || code === 'limit-exceeded';
}

/** Follows the writes of every tab. */
export function useStored(atStart: Stored): Stored {
  const [stored, setStored] = useState(atStart);
  useEffect(() => {
    let latest = 0;
    return watchStore(async () => {
      const turn = ++latest;
      // Whatever the user does next reports a store that fails.
      const found = await readStored().catch(() => undefined);
      if (found && turn === latest) setStored(found);
    });
  }, []);
  return stored;
}

export async function unlockWallet(passphrase: string): Promise<Wallet> {
  // Opening an empty store would quietly make a new wallet.
  if (await store.read()) return Wallet.open({ passphrase, store });
  throw new Error('This browser no longer holds a wallet. Reload the page.');
}

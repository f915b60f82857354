// Keeps every tab's screens in step with the stored wallet.

import type { Credential, Wallet, WalletStore } from '@quorate/sdk';
import { useEffect, useState } from 'preact/hooks';

const CHANNEL = 'quorate-changes';

/** The store, which now tells all tabs of each write. This tab hears of it too. */
export function announcingWrites(store: WalletStore): WalletStore {
  const channel = new BroadcastChannel(CHANNEL);
  return {
    ...store,
    async replace(...args) {
      const isWritten = await store.replace(...args);
      if (isWritten) channel.postMessage(null);
      return isWritten;
    },
  };
}

/** Calls `listener` after each write of any tab, until the function that it gives is called. */
export function watchStore(listener: () => unknown): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = listener;
  return () => channel.close();
}

interface Held {
  /** Missing until they have been read. */
  cards?: Credential[];
  error?: unknown;
}

export function useCards(wallet: Wallet): Held {
  const [held, setHeld] = useState<Held>({});
  useEffect(() => {
    let latest = 0;
    const read = async (): Promise<void> => {
      const turn = ++latest;
      const found = await wallet.credentials().then(
        (cards) => ({ cards }),
        (error: unknown) => ({ error }),
      );
      if (turn === latest) setHeld(found);
    };
    void read();
    return watchStore(read);
  }, [wallet]);
  return held;
}

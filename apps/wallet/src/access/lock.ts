// Whether this tab has the wallet open. It locks with the other tabs, and when its key stops fitting.

import type { Wallet } from '@quorate/sdk';
import { useLayoutEffect, useState } from 'preact/hooks';

import { watchStore } from '../shared/changes.js';
import { codeOf } from '../shared/errors.js';
import { toast } from '../ui/index.js';
import { isSwapRunningHere } from './running-swaps.js';
import { readStored } from './stored.js';

/** Its messages reach every tab but the sender. */
const channel = new BroadcastChannel('quorate-lock');

/** Why a tab that was unlocked no longer is. */
export interface Locked {
  cause: 'here' | 'elsewhere' | 'new-key' | 'replaced';
  hadSwap: boolean;
}

interface State {
  wallet?: Wallet;
  locked?: Locked;
}

export function useLock(): State & { open: (wallet: Wallet) => void; lockAll: () => void } {
  const [state, setState] = useState<State>({});
  const { wallet } = state;
  const lock = (cause: Locked['cause']): void => {
    const locked = { cause, hadSwap: isSwapRunningHere() };
    wallet?.close();
    // What it says is of the unlocked wallet.
    toast('');
    setState((now) => (now.wallet === wallet ? { locked } : now));
  };
  useLayoutEffect(() => {
    if (!wallet) return;
    channel.onmessage = () => lock('elsewhere');
    const check = async (): Promise<void> => {
      const cause = await lossOf(wallet);
      if (cause) lock(cause);
    };
    const stop = watchStore(check);
    // The store may have changed while a passkey's prompt was open.
    void check();
    return () => {
      channel.onmessage = null;
      stop();
    };
  }, [wallet]);
  const lockAll = (): void => {
    channel.postMessage(null);
    lock('here');
  };
  return { ...state, open: (opened) => setState({ wallet: opened }), lockAll };
}

/** A store that merely fails is no reason to lock, which would stop a swap. */
async function lossOf(wallet: Wallet): Promise<Locked['cause'] | undefined> {
  try {
    await wallet.credentials();
    return undefined;
  } catch (error) {
    if (codeOf(error) === 'wrong-passphrase') return 'new-key';
    const stored = await readStored().catch(() => undefined);
    return stored?.id && stored.id !== wallet.id ? 'replaced' : undefined;
  }
}

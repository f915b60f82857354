import type { Wallet } from '@quorate/sdk';

import { mergeSwaps, swapStores, type SwapRecords } from '../../../sdk/src/wallet/swaps.js';
import { decodeRecovery } from '../../src/recovery/file.js';
import type { SwapState } from '../../src/protocol/state.js';

type Hook = (state: SwapState) => unknown;

const listeners = new WeakMap<Wallet, Set<{ onImport(): Promise<void> }>>();

/** What opens the recovery files of a plain wallet. */
export const PLAIN_SECRETS = {
  unwrap: async (wrapped) => new TextDecoder().decode(wrapped),
  keys: () => [],
};

/** What a plain wallet's recovery file holds, as JSON. */
export async function contentsOf(file: string): Promise<string> {
  return JSON.stringify(await decodeRecovery(file, PLAIN_SECRETS));
}

/** Keeps swaps as a wallet does, without the cost of deriving its key. */
export function plainWallet(beforeWrite?: Hook, afterWrite?: Hook): Wallet {
  const wallet = {} as Wallet;
  let text = JSON.stringify({ records: {} });
  let last = Promise.resolve();
  const write = async (change: (held: SwapRecords) => SwapRecords) => {
    const held = JSON.parse(text);
    const next = change(held);
    const written = Object.entries(next.records).filter(
      ([id, state]) => state !== held.records[id],
    );
    for (const [, state] of written) await beforeWrite?.(state as SwapState);
    text = JSON.stringify(next);
    for (const [, state] of written) await afterWrite?.(state as SwapState);
  };
  listeners.set(wallet, new Set());
  swapStores.set(wallet, {
    name: 'plain',
    read: async () => JSON.parse(text),
    update: (change) => (last = last.catch(() => undefined).then(() => write(change))),
    wrap: async (key) => ({ wrapped: new TextEncoder().encode(key), name: 'plain' }),
    unwrap: PLAIN_SECRETS.unwrap,
    listen(listener, until) {
      listeners.get(wallet).add(listener);
      until.addEventListener('abort', () => listeners.get(wallet).delete(listener));
    },
  });
  return wallet;
}

/** What `wallet.import` does with the swaps of a backup. */
export async function importInto(wallet: Wallet, backup: SwapRecords): Promise<void> {
  await swapStores.get(wallet).update((own) => mergeSwaps(own, backup));
  for (const listener of listeners.get(wallet)) await listener.onImport();
}

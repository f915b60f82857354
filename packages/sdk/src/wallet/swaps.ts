// The part of a wallet that @quorate/swap keeps its swaps in. Their contents are that package's.

import { QuorateError } from '../errors.js';

export interface SwapRecords {
  /** By id. */
  records: Record<string, object>;
  /** Which engine may write, and until when others must wait, in Unix milliseconds. */
  lease?: { holder: string; until: number } | undefined;
}

export interface SwapShelf {
  /** The same in every tab that has this wallet open. */
  name: string;
  read(): Promise<SwapRecords>;
  /** `change` may run more than once, as in `Vault.update`. */
  update(change: (swaps: SwapRecords) => SwapRecords): Promise<void>;
}

export const NO_SWAPS: SwapRecords = { records: {} };
export const shelves: WeakMap<object, SwapShelf> = /* @__PURE__ */ new WeakMap();

export function swapRecordsOf(wallet: object): SwapShelf {
  const shelf = shelves.get(wallet);
  if (shelf) return shelf;
  throw new QuorateError('invalid-argument', 'wallet must be what Wallet.open() resolved to.');
}

/** A swap from a backup may have moved on elsewhere since, so it is marked to sign nothing new. */
export function mergeSwaps(
  own: SwapRecords = NO_SWAPS,
  backup: SwapRecords = NO_SWAPS,
): SwapRecords {
  const restored = Object.entries(backup.records).map(
    ([id, swap]) => [id, { ...swap, restored: true }] as const,
  );
  return { ...own, records: { ...Object.fromEntries(restored), ...own.records } };
}

// The part of a wallet that @quorate/swap keeps its swaps in. Their contents are that package's.

import { invalid } from '../runtime/errors.js';

export interface SwapRecords {
  /** By id. */
  records: Record<string, object>;
  /** Copies from backups. Only the engine can tell what is new in them, so they wait for it here. */
  imported?: object[] | undefined;
  /** Which engine may write, and until when others must wait, in Unix milliseconds. */
  lease?: { holder: string; until: number } | undefined;
}

export interface SwapStore {
  /** The same in every tab that has this wallet open. */
  name: string;
  read(): Promise<SwapRecords>;
  /** `change` may run more than once, as in `Vault.update`. */
  update(change: (swaps: SwapRecords) => SwapRecords): Promise<void>;
  /** Encrypts a key so that the passphrase alone opens it. `name` changes with the passphrase. */
  wrap(key: string): Promise<{ wrapped: Uint8Array; name: string }>;
  /** Opens what was wrapped under the present passphrase. */
  unwrap(wrapped: Uint8Array): Promise<unknown>;
  listen(listener: SwapStoreListener, until: AbortSignal): void;
}

/** The wallet's call that caused each of these waits for it. */
export interface SwapStoreListener {
  onImport(): Promise<void>;
  onPassphrase(): Promise<void>;
}

export const NO_SWAPS: SwapRecords = { records: {} };
export const swapStores: WeakMap<object, SwapStore> = /* @__PURE__ */ new WeakMap();

export function swapRecordsOf(wallet: object): SwapStore {
  const store = swapStores.get(wallet);
  if (store) return store;
  throw invalid('wallet must be what Wallet.open() resolved to.');
}

export function mergeSwaps(own = NO_SWAPS, backup = NO_SWAPS): SwapRecords {
  const seen = new Set(copiesIn(own).map((copy) => JSON.stringify(copy)));
  const added = copiesIn(backup).filter((copy) => !seen.has(JSON.stringify(copy)));
  return added.length > 0 ? { ...own, imported: [...(own.imported ?? []), ...added] } : own;
}

export function countSwaps(swaps = NO_SWAPS): number {
  return new Set(copiesIn(swaps).map((copy) => (copy as { id?: unknown }).id)).size;
}

export function copiesIn({ records, imported = [] }: SwapRecords): object[] {
  return [...Object.values(records), ...imported];
}

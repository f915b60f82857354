import type { StorageOptions } from '../options.js';
import { Database } from './database.js';
import { SqlStore } from './sql-store.js';
import type { Store } from './types.js';

/**
 * Opens a node's store, and unless `create` is false makes it, with a new identity, if there is
 * none. Without `storage` it lives in memory.
 */
export async function openStore(
  storage?: StorageOptions,
  { create = true }: { create?: boolean } = {},
): Promise<Store> {
  return new SqlStore(await Database.open(storage, create));
}

import { ID_LENGTH, seal } from '../vault/envelope.js';
import { importKey, newDerivation } from '../vault/key.js';
import { memoryStore } from '../vault/memory.js';
import { Vault } from '../vault/vault.js';
import { newState } from './state.js';
import { walletOf, type Wallet } from './wallet.js';

const KEY_LENGTH = 32;

/** For tests: a wallet in memory under a random key. No passphrase opens it, so it derives nothing. */
export async function ephemeralWallet(): Promise<Wallet> {
  const random = (length: number): Uint8Array<ArrayBuffer> =>
    crypto.getRandomValues(new Uint8Array(length));
  const [id, store] = [random(ID_LENGTH), memoryStore()];
  const key = await importKey(random(KEY_LENGTH), newDerivation());
  await store.replace(undefined, await seal(id, key, newState()));
  // No other tab can wait for this store, and a pause would never end under fake timers.
  return walletOf(new Vault(store, id, key, true, { attempt: (write) => write() }));
}

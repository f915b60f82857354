import { isBytes } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { sameBlob, storing, type WalletStore } from './store.js';

const TABLE = 'wallet';

/**
 * A store in the IndexedDB database of that name, which all tabs of an origin share. Once it holds
 * a wallet, it asks the browser not to evict it.
 */
export function indexedDbStore(name = 'quorate'): WalletStore {
  if (typeof name !== 'string' || name === '')
    throw invalid('indexedDbStore takes the name of a database.');
  return { ...slot(name, 'vault'), passkey: slot(name, 'passkey') };
}

function slot(name: string, key: string): WalletStore {
  let hasAsked = false;
  const keep = (): void => {
    if (!hasAsked) askToPersist();
    hasAsked = true;
  };
  return {
    async read() {
      const blob = await storing('read the wallet', () =>
        transact(name, key, 'readonly', (blob) => blob),
      );
      if (blob) keep();
      return blob;
    },
    async replace(expected, next) {
      const replaced = await storing('save the wallet', () =>
        transact(name, key, 'readwrite', (blob, table) => {
          const unchanged = sameBlob(blob, expected);
          // Copied, since a view would be stored with all of its buffer.
          if (unchanged) table.put(new Uint8Array(next), key);
          return unchanged;
        }),
      );
      if (replaced) keep();
      return replaced;
    },
  };
}

/**
 * Nothing waits for the answer: Firefox asks its user, and a no changes nothing. WebKitGTK has no
 * `navigator.storage`, and a worker's has no `persist`.
 */
function askToPersist(): void {
  globalThis.navigator?.storage?.persist?.().catch(() => undefined);
}

/**
 * Gives `step` the stored bytes within one transaction, and settles once that has ended. Each call
 * has its own connection, so there is none for the browser to close or a deletion to wait for.
 */
async function transact<T>(
  name: string,
  key: string,
  mode: IDBTransactionMode,
  step: (blob: Uint8Array | undefined, table: IDBObjectStore) => T,
): Promise<T> {
  const database = await connect(name);
  try {
    const transaction = database.transaction(TABLE, mode, { durability: 'strict' });
    const table = transaction.objectStore(TABLE);
    const request = table.get(key);
    return await new Promise<T>((resolve, reject) => {
      transaction.onabort = () => reject(transaction.error ?? new Error('the browser gave up'));
      request.onsuccess = () => {
        const blob: unknown = request.result;
        try {
          if (blob !== undefined && !isBytes(blob)) throw new Error('it holds other data');
          const result = step(blob, table);
          transaction.oncomplete = () => resolve(result);
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
          transaction.abort();
        }
      };
    });
  } finally {
    database.close();
  }
}

function connect(name: string): Promise<IDBDatabase> {
  if (typeof indexedDB === 'undefined') {
    const message =
      "This runtime has no IndexedDB. Pass a store: fileStore(path) from '@quorate/sdk/node', or memoryStore() for tests.";
    throw new QuorateError('unsupported-runtime', message);
  }
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
    request.onerror = () => reject(request.error ?? new Error('the database did not open'));
    request.onsuccess = () => {
      request.result.onversionchange = () => request.result.close();
      resolve(request.result);
    };
  });
}

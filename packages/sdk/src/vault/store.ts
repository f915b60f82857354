import { throwIfAborted } from '../runtime/abort.js';
import { equalBytes, isBytes } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';

/** Keeps one encrypted wallet. It sees only ciphertext, and an app may implement its own. */
export interface WalletStore {
  /** The bytes last stored, or `undefined` if there are none. */
  read(): Promise<Uint8Array | undefined>;
  /**
   * In one atomic step: if the store holds exactly `expected`, stores `next` durably and answers
   * `true`. Otherwise it changes nothing and answers `false`. The wallet waits for that answer
   * even after `signal` aborts: a store may then throw, provided that it has changed nothing.
   */
  replace(
    expected: Uint8Array | undefined,
    next: Uint8Array,
    signal?: AbortSignal,
  ): Promise<boolean>;
  /** A second store beside this one, for the record of `@quorate/sdk/passkey`. Only that needs it. */
  readonly passkey?: WalletStore | undefined;
}

// By Node's `code`, or the `name` of a DOMException.
const REMEDIES = new Map([
  ['ENOSPC', 'The disk is full: free some space.'],
  ['EDQUOT', 'The disk quota is used up: free some space.'],
  ['EFBIG', 'The file would pass the limit on file size: raise the limit.'],
  ['EACCES', 'Check the permissions of the file and its folder.'],
  ['EROFS', 'The disk is read-only: choose another path.'],
  ['EISDIR', 'The path is a folder: name a file in it.'],
  ['QuotaExceededError', "The disk or this site's storage quota is full: free some space."],
  ['SecurityError', 'The browser denies storage to this page: allow site data.'],
]);

export function sameBlob(left: Uint8Array | undefined, right: Uint8Array | undefined): boolean {
  return left === undefined || right === undefined ? left === right : equalBytes(left, right);
}

/** Runs a step of storage, and reports whatever it throws as `storage-failed`. */
export async function storing<T>(action: string, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (cause) {
    if (cause instanceof QuorateError) throw cause;
    const { code, name = '' } = Object(cause) as { code?: unknown; name?: string };
    const remedy = REMEDIES.get(typeof code === 'string' ? code : name) ?? 'Check the store.';
    const message = `Could not ${action} (${String(cause)}). ${remedy}`;
    throw new QuorateError('storage-failed', message, { cause });
  }
}

/** Holds an app's store to the interface, since a misread answer could lose or repeat a write. */
export function checkedStore(store: WalletStore): WalletStore {
  if (typeof store?.read !== 'function' || typeof store.replace !== 'function')
    throw invalid('store must have read() and replace(), as fileStore(path) and memoryStore() do.');
  return {
    passkey: store.passkey,
    read: () =>
      storing('read the wallet', async () => {
        const blob = (await store.read()) ?? undefined;
        if (blob === undefined || isBytes(blob)) return blob;
        throw new TypeError('read() must give a Uint8Array or undefined');
      }),
    replace: (expected, next, signal) =>
      storing('save the wallet', async () => {
        throwIfAborted(signal);
        const replaced = await store.replace(expected, next, signal);
        if (typeof replaced === 'boolean') return replaced;
        throw new TypeError('replace() must answer true or false');
      }).catch((error: unknown) => {
        throwIfAborted(signal);
        throw error;
      }),
  };
}

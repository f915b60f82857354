import pLimit from 'p-limit';

import { abortable, enqueue, type AbortOptions } from '../runtime/abort.js';
import { equalBytes } from '../runtime/bytes.js';
import { toHex } from '../runtime/text.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { fromBackup, toBackup } from './backup.js';
import { damaged, ID_LENGTH, parse, seal, unlock, unseal } from './envelope.js';
import { indexedDbStore } from './indexed-db.js';
import { freshKey, subtle, type Key } from './key.js';
import { erasePasskeyKey } from './passkey-slot.js';
import { expectNewPassphrase, expectPassphrase } from './passphrase.js';
import { checkedStore, sameBlob, type WalletStore } from './store.js';
import { WritePacer } from './pacing.js';

/** How often a store may refuse a write although nobody else has written. */
const MAX_FALSE_CONFLICTS = 16;

interface VaultOptions extends AbortOptions {
  passphrase: string;
  /** IndexedDB unless given. */
  store?: WalletStore | undefined;
  /** The contents of a new vault. Called only if the store is empty. */
  create: () => unknown;
  /** The identifier of a vault that is being restored. The store must then be empty. */
  id?: Uint8Array;
}

/**
 * JSON, encrypted under a passphrase, in a store that other tabs or processes may share. A write
 * that has reached the store is seen through, so a call that is aborted has changed nothing.
 */
export class Vault {
  /** Whether `open` made it. */
  readonly created: boolean;
  readonly store: WalletStore;
  readonly #id: Uint8Array;
  readonly #queue = pLimit(1);
  readonly #pacer: Pick<WritePacer, 'attempt'>;
  #key: Key | undefined;

  /** `key` must be known to open what the store holds. */
  constructor(
    store: WalletStore,
    id: Uint8Array,
    key: Key,
    created: boolean,
    pacer: Pick<WritePacer, 'attempt'> = new WritePacer(),
  ) {
    this.#pacer = pacer;
    this.created = created;
    this.store = store;
    this.#id = id;
    this.#key = key;
  }

  /** Opens the vault in a store, or creates one if the store is empty. */
  static async open(options: VaultOptions): Promise<Vault> {
    const { signal } = options;
    const passphrase = expectPassphrase(options.passphrase);
    const store = checkedStore(options.store ?? indexedDbStore());
    // A missing WebCrypto is reported before any work is done.
    subtle();
    let blob = await abortable(store.read(), signal);
    if (blob === undefined) {
      const id = options.id ?? crypto.getRandomValues(new Uint8Array(ID_LENGTH));
      const key = await abortable(freshKey(expectNewPassphrase(passphrase)), signal);
      const first = await seal(id, key, options.create());
      for (let conflicts = 0; blob === undefined; conflicts++) {
        if (conflicts > MAX_FALSE_CONFLICTS) throw refusesWrites();
        if (await store.replace(undefined, first, signal)) return new Vault(store, id, key, true);
        // Another tab was first, and its wallet stands.
        blob = await abortable(store.read(), signal);
      }
    }
    if (options.id)
      throw invalid('The store already holds a wallet. Open that, and import the backup into it.');
    const { id, key } = await abortable(unlock(blob, passphrase, 'stored wallet'), signal);
    return new Vault(store, id, key, false);
  }

  /** Tells this vault from others. It is no secret. */
  get name(): string {
    return toHex(this.#id);
  }

  /** The latest contents in the store. */
  async read(signal?: AbortSignal): Promise<unknown> {
    return (await this.measure(signal)).contents;
  }

  /** The latest contents, and how many bytes they take in the store. */
  async measure(signal?: AbortSignal): Promise<{ contents: unknown; size: number }> {
    const { blob, contents } = await this.#inOrder(signal, () => this.#load(signal));
    return { contents, size: blob.length };
  }

  /**
   * Stores what `change` makes of the latest contents. If another tab writes first, `change` runs
   * again on what that tab wrote, so it must be synchronous and have no other effect.
   */
  update(change: (contents: unknown) => unknown, signal?: AbortSignal): Promise<void> {
    return this.#inOrder(signal, () => this.#write(change, this.#currentKey(), signal));
  }

  /** The latest bytes in the store, which the vault's key opens. */
  async sealed(signal?: AbortSignal): Promise<Uint8Array> {
    return (await this.#inOrder(signal, () => this.#load(signal))).blob;
  }

  checkPassphrase(passphrase: string, signal?: AbortSignal): Promise<void> {
    return this.#inOrder(signal, () => this.#check(expectPassphrase(passphrase), signal));
  }

  /** Encrypts the contents under a fresh key, which locks out every tab that has the old one. */
  async changePassphrase(next: string, signal?: AbortSignal): Promise<void> {
    const passphrase = expectNewPassphrase(next);
    await this.#inOrder(signal, () => this.#rekey(passphrase, signal));
    // The passphrase has changed, and the caller must hear that whatever becomes of this.
    await erasePasskeyKey(this.store).catch(() => undefined);
  }

  /** The same with the present passphrase, even one that is too weak for a new vault. */
  async changeSalt(present: string, signal?: AbortSignal): Promise<void> {
    const passphrase = expectPassphrase(present);
    await this.#inOrder(signal, async () => {
      await this.#check(passphrase, signal);
      await this.#rekey(passphrase, signal);
    });
  }

  /** A backup as text, under the vault's passphrase unless another is given. */
  async export(passphrase?: string, signal?: AbortSignal): Promise<string> {
    const other = passphrase === undefined ? undefined : expectNewPassphrase(passphrase);
    const { blob, contents } = await this.#inOrder(signal, () => this.#load(signal));
    const key = other && (await abortable(freshKey(other), signal));
    return toBackup(key ? await seal(this.#id, key, contents) : blob);
  }

  /** An envelope of its own under the vault's key, and a name that changes with that key. */
  async wrap(contents: string): Promise<{ wrapped: Uint8Array; name: string }> {
    const key = this.#currentKey();
    const wrapped = await seal(new Uint8Array(ID_LENGTH), key, contents);
    return { wrapped, name: toHex(key.derivation.salt) };
  }

  async unwrap(wrapped: Uint8Array): Promise<unknown> {
    const contents = await unseal(await parse(wrapped, 'recovery file'), this.#currentKey());
    if (contents !== undefined) return contents;
    const message =
      'The recovery file is from another wallet, or from before a change of passphrase. Give the passphrase that it was saved under.';
    throw new QuorateError('wrong-passphrase', message);
  }

  /** Forgets the key. Calls that have not yet begun to store their result fail with `closed`. */
  close(): void {
    this.#key = undefined;
  }

  #inOrder<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return enqueue(this.#queue, (place) => abortable(place, signal), work);
  }

  #currentKey(): Key {
    if (this.#key !== undefined) return this.#key;
    throw new QuorateError('closed', 'The wallet is closed. Open it again.');
  }

  async #check(passphrase: string, signal?: AbortSignal): Promise<void> {
    const { blob } = await this.#load(signal);
    await abortable(unlock(blob, passphrase, 'stored wallet'), signal);
  }

  async #rekey(passphrase: string, signal?: AbortSignal): Promise<void> {
    this.#currentKey();
    const key = await abortable(freshKey(passphrase), signal);
    await this.#write((contents) => contents, key, signal);
    // Unless the vault was closed meanwhile.
    this.#key &&= key;
  }

  async #load(signal?: AbortSignal): Promise<{ blob: Uint8Array; contents: unknown }> {
    const key = this.#currentKey();
    const blob = await abortable(this.store.read(), signal);
    if (blob === undefined) {
      const message = 'The wallet was deleted from its store. Open a new one and restore a backup.';
      throw new QuorateError('storage-failed', message);
    }
    const envelope = await parse(blob, 'stored wallet');
    if (!equalBytes(envelope.id, this.#id)) {
      const message = 'The store now holds another wallet. Open it again.';
      throw new QuorateError('storage-failed', message);
    }
    if (!equalBytes(envelope.derivation.salt, key.derivation.salt)) {
      const message =
        'The passphrase was changed elsewhere, or a passkey was removed. Open the wallet again.';
      throw new QuorateError('wrong-passphrase', message);
    }
    const contents = await unseal(envelope, key);
    if (contents === undefined) throw damaged('stored wallet', 'was altered without its key');
    this.#currentKey();
    return { blob, contents };
  }

  async #write(
    change: (contents: unknown) => unknown,
    key: Key,
    signal?: AbortSignal,
  ): Promise<void> {
    let previous: Uint8Array | undefined;
    let falseConflicts = 0;
    const write = async (): Promise<boolean> => {
      const { blob, contents } = await this.#load(signal);
      falseConflicts = sameBlob(blob, previous) ? falseConflicts + 1 : 0;
      if (falseConflicts > MAX_FALSE_CONFLICTS) throw refusesWrites();
      previous = blob;
      const next = await seal(this.#id, key, change(contents));
      this.#currentKey();
      return this.store.replace(blob, next, signal);
    };
    // A true conflict means that another writer got through, so those need no limit.
    while (!(await this.#pacer.attempt(write, signal)));
  }
}

/** The contents of a backup, given as text or as the bytes of its file. */
export async function openBackup(
  backup: string | Uint8Array,
  passphrase: string,
): Promise<unknown> {
  return (await unlock(fromBackup(backup), expectPassphrase(passphrase), 'backup')).contents;
}

/** What `Vault.wrap` encrypted, with no vault at hand. */
export async function unwrapKey(wrapped: Uint8Array, passphrase: string): Promise<unknown> {
  return (await unlock(wrapped, expectPassphrase(passphrase), 'recovery file')).contents;
}

function refusesWrites(): QuorateError {
  const message =
    'The store refuses every write although its contents are as expected. Check that replace() compares bytes, not objects.';
  return new QuorateError('storage-failed', message);
}

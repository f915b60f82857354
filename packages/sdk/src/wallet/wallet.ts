import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import {
  expectOrigin,
  expectRequest,
  splitLists,
  type Presentation,
  type PresentationRequest,
} from '../credential/query.js';
import type { Attributes, AttributeSpecs } from '../credential/types.js';
import { expectFlag } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { idOfBackup } from '../vault/locked.js';
import type { WalletStore } from '../vault/store.js';
import { openBackup, Vault } from '../vault/vault.js';
import type { WasmSource } from '../runtime/compile.js';
import { vaultModule } from '../wasm/vault.js';
import { Capacity } from './capacity.js';
import { keyAccess } from './key-access.js';
import { expectBackup, merge, type Imported } from './merge.js';
import {
  disclosureFor,
  expectFresh,
  presentationOf,
  previewOf,
  type Disclosure,
  type Preview,
} from './present.js';
import { renewCredential, type RenewOptions } from './renew.js';
import { requestCredential, type WalletRequestOptions } from './request.js';
import { checkLists, withRevoked, type CheckedLists } from './revocation.js';
import { takeCounter } from './spend.js';
import {
  describe,
  expectState,
  newState,
  withoutCredential,
  withoutUnusedFiles,
  type Credential,
  type WalletState,
} from './state.js';
import { NO_SWAPS, swapStores, type SwapStoreListener } from './swaps.js';
import { expectDevice, type Device } from './tickets.js';

/** The options of `Wallet.open`. */
export interface WalletOptions extends AbortOptions {
  /** Encrypts the store. Without it nobody can open the wallet. A new one must be hard to guess. */
  passphrase: string;
  /** Where the wallet is kept. A browser defaults to IndexedDB. */
  store?: WalletStore | undefined;
}

/** The options of `Wallet.restore`. */
export interface RestoreOptions extends AbortOptions {
  /** Opens the backup. */
  passphrase: string;
  /** Encrypts the store: the backup's passphrase unless given. It must be hard to guess. */
  newPassphrase?: string | undefined;
  /** It must be empty. A browser defaults to IndexedDB. */
  store?: WalletStore | undefined;
}

/** The options of `wallet.preview` and `wallet.present`. */
export interface PresentOptions extends AbortOptions {
  /** The verifier's web origin, as the browser or TLS vouches for it. Never the verifier's word. */
  origin: string;
  /** The ids of the credentials that may be used, such as those of a preview. All unless given. */
  credentials?: readonly string[] | undefined;
  /** For tickets, if the user has this wallet on several devices. Keep it out of backups. */
  device?: Device | undefined;
  /** Says that the user has been warned of a ticket's `mayRepeat`. */
  allowRepeat?: boolean | undefined;
}

/** One holder's secret and credentials, in an encrypted store that several tabs may share. */
export class Wallet {
  /** Whether `open` found the store empty and made this wallet. If one was expected, offer a restore. */
  readonly created: boolean;
  /** Tells it from other wallets. It is no secret: `backupId` reads it from each of its backups. */
  readonly id: string;
  readonly #vault: Vault;
  readonly #capacity = new Capacity();
  readonly #listeners = new Set<SwapStoreListener>();

  private constructor(vault: Vault) {
    this.created = vault.created;
    this.id = vault.name;
    this.#vault = vault;
    keyAccess.set(this, {
      vault,
      changeSalt: (...args) => vault.changeSalt(...args).then(() => this.#announceKey()),
    });
    swapStores.set(this, {
      name: vault.name,
      read: async () => (await this.#state()).swaps ?? NO_SWAPS,
      update: (change) =>
        vault.update((contents) => {
          const state = expectState(contents);
          return { ...state, swaps: change(state.swaps ?? NO_SWAPS) };
        }),
      wrap: (key) => vault.wrap(key),
      unwrap: (wrapped) => vault.unwrap(wrapped),
      listen: (listener, until) => {
        this.#listeners.add(listener);
        until.addEventListener('abort', () => this.#listeners.delete(listener));
      },
    });
  }

  /**
   * Loads the WebAssembly that derives a key from a passphrase now, from `source` if given, which
   * must be `@quorate/sdk/vault.wasm`. All else that a wallet runs is loaded by the entry's `init`.
   *
   * @throws `unsupported-runtime` or `wasm-load-failed`; after the latter it may be called again.
   */
  static init(source?: WasmSource, options?: AbortOptions): Promise<void> {
    return vaultModule.init(source, options);
  }

  /**
   * Opens the wallet in a store, or creates one if the store is empty.
   *
   * @throws `wrong-passphrase`, `damaged`, `storage-failed`, or `invalid-argument` if a new wallet's
   * passphrase is easy to guess. None changes the store.
   */
  static async open(options: WalletOptions): Promise<Wallet> {
    const { passphrase, store, signal } = expectAbortable(options, ['passphrase', 'store']);
    return Wallet.of(await Vault.open({ passphrase, store, signal, create: newState }), signal);
  }

  /**
   * Makes the wallet of a backup in an empty store, in one write. It keeps that wallet's `id`.
   *
   * @throws `wrong-passphrase` or `damaged`. Once the backup has opened, `invalid-argument` if the
   * store's passphrase would be easy to guess, or the store holds a wallet. None changes the store.
   */
  static async restore(
    backup: string | Uint8Array,
    options: RestoreOptions,
  ): Promise<{ wallet: Wallet; imported: Imported }> {
    const known = ['passphrase', 'newPassphrase', 'store'];
    const { passphrase, newPassphrase, store, signal } = expectAbortable(options, known);
    const restored = expectBackup(await abortable(openBackup(backup, passphrase), signal));
    const [state, imported] = merge(newState(), restored);
    const id = await idOfBackup(backup);
    const made = { passphrase: newPassphrase ?? passphrase, id, create: () => state };
    return { wallet: await Wallet.of(await Vault.open({ ...made, store, signal })), imported };
  }

  private static async of(vault: Vault, signal?: AbortSignal): Promise<Wallet> {
    const wallet = new Wallet(vault);
    // It is too late to abort once the store holds a new wallet.
    await wallet.#state(wallet.created ? undefined : signal);
    return wallet;
  }

  /**
   * Gets a credential from any `threshold` issuers, and stores it.
   * With a `token`, asking again after a failure is not charged to the account a second time.
   *
   * @throws `invalid-attribute` by name, `refused` with the `issuer` and its reason, or `no-quorum`.
   */
  async request<S extends AttributeSpecs = AttributeSpecs>(
    options: WalletRequestOptions<S>,
  ): Promise<Credential<Attributes<S>>> {
    const untyped = options as WalletRequestOptions;
    const credential = await requestCredential(this.#vault, this.#capacity, untyped);
    return describe(credential) as Credential<Attributes<S>>;
  }

  /**
   * Replaces a credential by a new one. Unless a value or the version changes, it keeps its id and
   * never expires sooner. One of an earlier version stays beside the new one, if its values still hold.
   *
   * @throws `no-credential` if it is not there, or is removed meanwhile, or as `request` does.
   */
  async renew(id: string, options: RenewOptions = {}): Promise<Credential> {
    return describe(await renewCredential(this.#vault, this.#capacity, id, options));
  }

  /** Every credential, oldest first, expired ones included. */
  async credentials(options: AbortOptions = {}): Promise<Credential[]> {
    return (await this.#state(expectAbortable(options).signal)).credentials.map(describe);
  }

  /** Deletes a credential, if it is there. */
  async remove(id: string, options: AbortOptions = {}): Promise<void> {
    if (typeof id !== 'string') throw invalid("remove takes a credential's id, which is a string.");
    const change = (contents: unknown): WalletState =>
      withoutUnusedFiles(withoutCredential(expectState(contents), id));
    await this.#vault.update(change, expectAbortable(options).signal);
  }

  /** Says exactly what `present` would reveal, for a consent screen. It throws as `present` does. */
  async preview(
    request: PresentationRequest<unknown, unknown> | string,
    options: PresentOptions,
  ): Promise<Preview> {
    return this.#answer(request, options, previewOf);
  }

  /**
   * Answers a verifier's request. Do not tell the verifier why it failed: that is an answer too.
   *
   * @throws `no-credential`, `expired`, `revoked`, `invalid-list`, `no-ticket`, or `unsatisfied` with the attribute's name.
   */
  async present(
    request: PresentationRequest<unknown, unknown> | string,
    options: PresentOptions,
  ): Promise<Presentation> {
    return this.#answer(request, options, async (disclosure, { files }) => {
      const { ticket } = disclosure;
      const how = {
        signal: options.signal,
        allowRepeat: expectFlag(options.allowRepeat, 'allowRepeat'),
      };
      const counter = ticket && (await takeCounter(this.#vault, ticket, how));
      return presentationOf(disclosure, files, counter);
    });
  }

  /**
   * Checks that the user still knows the passphrase, as before a backup that only it will open.
   *
   * @throws `wrong-passphrase`.
   */
  async checkPassphrase(passphrase: string, options: AbortOptions = {}): Promise<void> {
    await this.#vault.checkPassphrase(passphrase, expectAbortable(options).signal);
  }

  /**
   * Encrypts the store under a new passphrase. Other tabs must then open the wallet again, and a
   * passkey must be added again.
   */
  async changePassphrase(passphrase: string, options: AbortOptions = {}): Promise<void> {
    await this.#vault.changePassphrase(passphrase, expectAbortable(options).signal);
    await this.#announceKey();
  }

  /** An encrypted backup as text, under the wallet's passphrase unless another is given. */
  async export(options: { passphrase?: string | undefined } & AbortOptions = {}): Promise<string> {
    const { passphrase, signal } = expectAbortable(options, ['passphrase']);
    return this.#vault.export(passphrase, signal);
  }

  /**
   * Restores a backup into a wallet that was never used, or adds what is missing to the wallet that
   * it came from.
   *
   * @throws `wrong-passphrase`, `damaged`, or `invalid-argument` for another wallet's backup once this
   * one has had a credential. None of these changes the wallet.
   */
  async import(
    backup: string | Uint8Array,
    options: { passphrase: string } & AbortOptions,
  ): Promise<Imported> {
    const { passphrase, signal } = expectAbortable(options, ['passphrase']);
    const restored = expectBackup(await abortable(openBackup(backup, passphrase), signal));
    let merged: [WalletState, Imported] | undefined;
    const change = (own: unknown): WalletState => (merged = merge(expectState(own), restored))[0];
    await this.#vault.update(change, signal);
    for (const listener of this.#listeners) await listener.onImport();
    return merged?.[1] as Imported;
  }

  /** Forgets the key. Later calls fail with `closed`. */
  close(): void {
    this.#vault.close();
  }

  async #announceKey(): Promise<void> {
    for (const listener of this.#listeners) await listener.onPassphrase();
  }

  async #state(signal?: AbortSignal): Promise<WalletState> {
    return expectState(await this.#vault.read(signal));
  }

  async #answer<T>(
    given: unknown,
    options: PresentOptions,
    use: (disclosure: Disclosure, lists: CheckedLists) => T | Promise<T>,
  ): Promise<T> {
    const { origin, credentials, signal } = expectAbortable(options, [
      'origin',
      'credentials',
      'device',
      'allowRepeat',
    ]);
    const device = expectDevice(options.device);
    if (credentials !== undefined && !Array.isArray(credentials))
      throw invalid('credentials must be a list of ids.');
    const { request, lists } = splitLists(given);
    const [asked, verifier] = [expectRequest(request), expectOrigin(origin)];
    const state = await this.#state(signal);
    expectFresh(asked);
    const checked = await abortable(checkLists(asked, lists, state.credentials), signal);
    const { revoked } = checked;
    if (revoked.length > 0)
      await this.#vault.update((latest) => withRevoked(expectState(latest), revoked), signal);
    const marked = withRevoked(state, revoked);
    const disclosure = disclosureFor(asked, verifier, marked, credentials, device);
    return abortable(
      disclosure.then((each) => use(each, checked)),
      signal,
    );
  }
}

/** For a vault that something else has opened. The method is private to keep vaults out of the API. */
export function walletOf(vault: Vault, signal?: AbortSignal): Promise<Wallet> {
  return Wallet['of'](vault, signal);
}

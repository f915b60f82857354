import { expectOptions } from '../runtime/bytes.js';
import {
  expectOrigin,
  expectRequest,
  type Presentation,
  type PresentationRequest,
} from '../credential/query.js';
import type { Attributes, AttributeSpecs } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';
import type { WalletStore } from '../vault/store.js';
import { openBackup, Vault } from '../vault/vault.js';
import type { WasmSource } from '../runtime/compile.js';
import { vaultModule } from '../wasm/vault.js';
import { Application, type KeepDraft, type WalletRequestOptions } from './apply.js';
import { resumeDraft, withDraft, withoutDraft } from './draft.js';
import { expectBackup, merge, type Imported } from './merge.js';
import { Answer, type Preview } from './present.js';
import { expectNothingExposed } from './redefinition.js';
import { checkCount, Reservations, sizeOf } from './room.js';
import {
  describe,
  expectState,
  newState,
  withCredential,
  type Credential,
  type Draft,
  type StoredCredential,
  type WalletState,
} from './state.js';
import { NO_SWAPS, shelves, type ShelfListener } from './swaps.js';

/** The options of `Wallet.open`. */
export interface WalletOptions {
  /** Encrypts the store. Without it nobody can open the wallet. A new one must be hard to guess. */
  passphrase: string;
  /** Where the wallet is kept. A browser defaults to IndexedDB. */
  store?: WalletStore | undefined;
}

/** The options of `wallet.preview` and `wallet.present`. */
export interface PresentOptions {
  /** The verifier's web origin, as the browser or TLS vouches for it. Never the verifier's word. */
  origin: string;
  /** The ids of the credentials that may be used, such as those of a preview. All unless given. */
  credentials?: readonly string[] | undefined;
}

/** One holder's secret and credentials, in an encrypted store that several tabs may share. */
export class Wallet {
  /** Whether `open` found the store empty and made this wallet. If one was expected, offer a restore. */
  readonly created: boolean;
  readonly #vault: Vault;
  readonly #reservations = new Reservations();
  readonly #listeners = new Set<ShelfListener>();

  private constructor(vault: Vault) {
    this.created = vault.created;
    this.#vault = vault;
    shelves.set(this, {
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
  static init(source?: WasmSource): Promise<void> {
    return vaultModule.init(source);
  }

  /**
   * Opens the wallet in a store, or creates one if the store is empty.
   *
   * @throws `wrong-passphrase`, `damaged`, `storage-failed`, or `invalid-argument` if a new wallet's
   * passphrase is easy to guess. None changes the store.
   */
  static async open(options: WalletOptions): Promise<Wallet> {
    const { passphrase, store } = expectOptions(options, 'options', ['passphrase', 'store']);
    const wallet = new Wallet(await Vault.open({ passphrase, store, create: newState }));
    await wallet.#state();
    return wallet;
  }

  /**
   * Gets a credential from any `threshold` issuers, and stores it. Asking again renews it.
   * With a `token`, asking again after a failure is not charged to the account a second time.
   *
   * @throws `invalid-attribute` by name, `refused` with the `issuer` and its reason, or `no-quorum`.
   */
  async request<S extends AttributeSpecs = AttributeSpecs>(
    options: WalletRequestOptions<S>,
  ): Promise<Credential<Attributes<S>>> {
    const application = new Application(options as WalletRequestOptions);
    const bytes = sizeOf(options as WalletRequestOptions);
    const { contents, size } = await this.#vault.measure();
    const { seed, enrolments, credentials } = expectState(contents);
    expectNothingExposed(credentials, application.schema);
    const free = this.#reservations.reserve(bytes, credentials.length, size);
    try {
      const credential = await this.#obtain(application, seed, enrolments[application.committee]);
      await this.#update(seed, (state) => {
        // Another tab may have taken the room meanwhile.
        checkCount(state.credentials.length + 1);
        return withCredential(withoutDraft(state, application.draft), credential);
      });
      return describe(credential) as Credential<Attributes<S>>;
    } finally {
      free();
    }
  }

  /** Every credential, oldest first, expired ones included. */
  async credentials(): Promise<Credential[]> {
    return (await this.#state()).credentials.map(describe);
  }

  /** Deletes a credential, if it is there. */
  async remove(id: string): Promise<void> {
    if (typeof id !== 'string') {
      throw new QuorateError(
        'invalid-argument',
        "remove takes a credential's id, which is a string.",
      );
    }
    await this.#vault.update((contents) => {
      const state = expectState(contents);
      return { ...state, credentials: state.credentials.filter((each) => each.id !== id) };
    });
  }

  /** Says exactly what `present` would reveal, for a consent screen. It throws as `present` does. */
  async preview(
    request: PresentationRequest<unknown, unknown> | string,
    options: PresentOptions,
  ): Promise<Preview> {
    return (await this.#answer(request, options)).preview();
  }

  /**
   * Answers a verifier's request. Do not tell the verifier why it failed: that is an answer too.
   *
   * @throws `no-credential`, `expired`, or `unsatisfied` with the attribute's name.
   */
  async present(
    request: PresentationRequest<unknown, unknown> | string,
    options: PresentOptions,
  ): Promise<Presentation> {
    return (await this.#answer(request, options)).present();
  }

  /** Encrypts the store under a new passphrase. Other tabs must then open the wallet again. */
  async changePassphrase(passphrase: string): Promise<void> {
    await this.#vault.changePassphrase(passphrase);
    for (const listener of this.#listeners) await listener.onPassphrase();
  }

  /** An encrypted backup as text, under the wallet's passphrase unless another is given. */
  async export(options: { passphrase?: string | undefined } = {}): Promise<string> {
    return this.#vault.export(expectOptions(options, 'options', ['passphrase']).passphrase);
  }

  /**
   * Restores a backup into a wallet that was never used, or adds what is missing to the wallet that
   * it came from.
   *
   * @throws `wrong-passphrase`, `damaged`, or `invalid-argument` for another wallet's backup once this
   * one has had a credential. None of these changes the wallet.
   */
  async import(backup: string | Uint8Array, options: { passphrase: string }): Promise<Imported> {
    const { passphrase } = expectOptions(options, 'options', ['passphrase']);
    const restored = expectBackup(await openBackup(backup, passphrase));
    let merged: [WalletState, Imported] | undefined;
    await this.#vault.update((contents) => (merged = merge(expectState(contents), restored))[0]);
    for (const listener of this.#listeners) await listener.onImport();
    return merged?.[1] as Imported;
  }

  /** Forgets the key. Later calls fail with `closed`. */
  close(): void {
    this.#vault.close();
  }

  /** Enrols where the issuers ask for it, once in each epoch: a new roster outdates a certificate. */
  async #obtain(
    application: Application,
    seed: string,
    stored: string | undefined,
  ): Promise<StoredCredential> {
    const { committee } = application;
    const record = (certificate?: string): Promise<void> =>
      this.#update(seed, (state) => ({
        ...state,
        enrolments: {
          ...state.enrolments,
          [committee]: certificate ?? state.enrolments[committee] ?? '',
        },
      }));
    // In one update, so that concurrent requests and other tabs agree on the draft.
    const keep: KeepDraft = async (slot, schema, now) => {
      let draft: Draft | undefined;
      await this.#update(seed, (state) =>
        withDraft(state, slot, (draft = resumeDraft(state, slot, schema, now))),
      );
      return draft as Draft;
    };
    let certificate = stored || undefined;
    let enrolledIn: number | undefined;
    for (;;) {
      try {
        return await application.issue(seed, certificate, keep);
      } catch (error) {
        const isStale = error instanceof QuorateError && error.code === 'not-enrolled';
        if (!isStale || enrolledIn === application.epoch) throw error;
      }
      enrolledIn = application.epoch;
      // Once issuers may have bound the account to this secret, no import may replace it.
      certificate = await application.enrol(seed, () => record());
      await record(certificate);
    }
  }

  async #state(): Promise<WalletState> {
    return expectState(await this.#vault.read());
  }

  async #update(seed: string, change: (state: WalletState) => WalletState): Promise<void> {
    await this.#vault.update((contents) => {
      const state = expectState(contents);
      if (state.seed === seed) return change(state);
      throw new QuorateError('closed', 'A backup was restored during the request. Ask again.');
    });
  }

  async #answer(request: unknown, options: PresentOptions): Promise<Answer> {
    const { origin, credentials } = expectOptions(options, 'options', ['origin', 'credentials']);
    if (credentials !== undefined && !Array.isArray(credentials)) {
      throw new QuorateError('invalid-argument', 'credentials must be a list of ids.');
    }
    return Answer.choose(
      expectRequest(request),
      expectOrigin(origin),
      await this.#state(),
      credentials,
    );
  }
}

import type { AbortOptions } from '@quorate/sdk';
import {
  abortable,
  expectAbortable,
  QuorateError,
  throwIfAborted,
} from '@quorate/sdk/internal/runtime';
import { swapRecordsOf, unwrapKey, type SwapStore } from '@quorate/sdk/internal/wallet';
import pLimit from 'p-limit';

import { abortableChange } from '../common/abort.js';
import { engineClosed, invalid, unsafe } from '../common/errors.js';
import { repeat } from '../common/repeat.js';
import { Runner } from '../engine/runner.js';
import { hasEnded, type SwapState } from '../protocol/state.js';
import { decodeRecovery, type Secrets } from '../recovery/file.js';
import { newPassphraseKey, type PassphraseKey } from '../recovery/key.js';
import { checkRedirection, createAcceptance, createOffer } from './create.js';
import type { AcceptOptions, OfferOptions } from './create.js';
import { Importer } from './importer.js';
import { LatePayments, reopenIfPaid } from './late-payments.js';
import { settingsOf, type RestoreOptions, type Settings, type SwapsOptions } from './options.js';
import { quoteFor, type Quote, type QuoteOptions } from './quote.js';
import { SwapStorage } from './storage.js';
import { RunningSwap, type Swap } from './swap.js';
import type { Trade } from './trade.js';

/** Milliseconds between checks for what another tab has imported, each of which decrypts the wallet. */
const MIN_IMPORT_INTERVAL = 2_000;

/** Runs a wallet's swaps. Opening it carries on with every swap that has not ended. */
export class Swaps {
  readonly #swaps = new Map<string, RunningSwap>();
  readonly #options: SwapsOptions;
  readonly #settings: Settings;
  /** Ends the work that belongs to no one swap. */
  readonly #ending = new AbortController();
  readonly #store: SwapStore;
  readonly #storage: SwapStorage;
  readonly #importer: Importer;
  #fileKey!: PassphraseKey;
  /** Whatever replaces or forgets a swap runs alone. */
  readonly #queue = pLimit(1);
  #closed: QuorateError | undefined;
  #closing: Promise<void> | undefined;

  private constructor(options: SwapsOptions) {
    this.#settings = settingsOf(options);
    this.#options = { ...options };
    this.#store = swapRecordsOf(options.wallet);
    this.#storage = new SwapStorage(this.#store, (reason) => this.#onLost(reason));
    this.#importer = new Importer(this.#storage, {
      chains: this.#settings.chains,
      running: this.#swaps,
      add: (state) => this.#add(state),
      passphraseName: () => this.#fileKey.name,
    });
  }

  /** @throws `busy` if another tab runs these swaps, or `unknown-chain` if an open one needs a chain that is not given. */
  static async open(options: SwapsOptions): Promise<Swaps> {
    const swaps = new Swaps(options);
    const takeOver = options.takeOver === true;
    await swaps.#storage.open(takeOver);
    try {
      // Once the other engine is stopped, this one must run its swaps.
      await swaps.#begin(takeOver ? undefined : options.signal);
    } catch (error) {
      // Before it rejects, so that the caller can open the wallet again at once.
      await swaps.close();
      throw error;
    }
    return swaps;
  }

  /**
   * Makes an offer, or a batch of them. Give each of `swap.offers` to one counterparty.
   *
   * @throws `unsafe-terms` for dust, unsafe time locks, an unsafe token or a main network.
   */
  async offer(options: OfferOptions): Promise<Swap> {
    return this.#add(await createOffer(options, this.#settings));
  }

  /**
   * Accepts an offer, or a link that ends in one. Show `swaps.quote(offer)` to the user first.
   *
   * @throws `malformed`, `expired`, `unknown-chain` or `unsafe-terms`.
   */
  async accept(offer: string, options: AcceptOptions): Promise<Swap> {
    const state = await createAcceptance(offer, options, this.#settings);
    if (this.list().some(({ offers }) => offers.includes(state.legs[0]?.offer as string)))
      throw new QuorateError('replayed', 'This wallet has made or accepted this offer already.');
    return this.#add(state);
  }

  /**
   * What an offer would cost the one who accepts it, or trades the one who offers them, at present
   * fees. Nothing is stored or sent.
   *
   * @throws `malformed`, `unknown-chain`, `unsafe-terms` or `chain-failed`.
   */
  async quote(
    subject: string | Trade | readonly Trade[],
    options: QuoteOptions = {},
  ): Promise<Quote> {
    const { signal } = expectAbortable(options, ['advance']);
    return abortable(quoteFor(subject, options, this.#settings.chains), signal);
  }

  /**
   * Watches the swap of a recovery file: it claims what has been revealed, and refunds the rest. If
   * the wallet has that swap, it takes from the file only what is newer, and one that has ended is
   * looked at again for late payments.
   *
   * @throws `wrong-passphrase`, `malformed`, `damaged` or `unknown-chain`.
   */
  async restore(file: string | Uint8Array, options: RestoreOptions = {}): Promise<Swap> {
    const {
      passphrase,
      key,
      addresses = {},
    } = expectAbortable(options, ['passphrase', 'key', 'addresses']);
    const secrets: Secrets = {
      unwrap: (wrapped) =>
        passphrase === undefined ? this.#store.unwrap(wrapped) : unwrapKey(wrapped, passphrase),
      keys: () => (key === undefined ? [] : [key]),
    };
    return abortableChange(options.signal, async (proceed) => {
      const { swap } = await decodeRecovery(file, secrets);
      const payees = await checkRedirection(swap, addresses, this.#settings);
      return this.#queue(() => this.#importer.restore(swap, payees, proceed));
    });
  }

  /** Oldest first. */
  list(): Swap[] {
    return [...this.#swaps.values()].sort(
      (a, b) => a.runner.state.created - b.runner.state.created,
    );
  }

  /**
   * Forgets a swap that has ended, and its keys, once its chains show that they control no coins.
   *
   * @throws `invalid-argument` if it has not ended, is still watched or coins have come, `chain-failed` or `unknown-chain`.
   */
  async remove(id: string, options: AbortOptions = {}): Promise<void> {
    const { signal } = expectAbortable(options);
    await abortableChange(signal, (proceed) => this.#queue(() => this.#remove(id, proceed)));
  }

  /**
   * Forgets a swap and its keys at any stage, for test chains that have been reset. Any coins that
   * it still holds are lost.
   *
   * @throws `unsafe-terms` if one of its chains is a main network.
   */
  async discard(id: string, options: AbortOptions = {}): Promise<void> {
    const { signal } = expectAbortable(options);
    await abortableChange(signal, (proceed) => this.#queue(() => this.#discard(id, proceed)));
  }

  /** Stops all work and lets another tab take over. The deadlines go on. `signal` ends only the wait. */
  async close(options: AbortOptions = {}): Promise<void> {
    if (!options?.signal?.aborted) expectAbortable(options);
    const reason = (this.#closed ??= engineClosed());
    this.#ending.abort();
    const closing = (this.#closing ??= Promise.all(
      [...this.#swaps.values()].map((swap) => swap.close(reason)),
    ).then(() => this.#storage.close()));
    await abortable(closing, options.signal);
  }

  async #discard(id: string, proceed: () => void): Promise<void> {
    const swap = this.#swaps.get(id);
    if (!swap) throw invalid('No swap in the list has that id.');
    if (swap.runner.terms.some(({ chains }) => chains.own.mainnet || chains.theirs.mainnet))
      throw unsafe('A swap on a main network may hold real money, and cannot be discarded.');
    proceed();
    // First, so that no pass stores it again.
    await swap.close(new QuorateError('closed', 'The swap has been discarded.'));
    try {
      await this.#storage.remove(id);
    } catch (error) {
      this.#resume(swap.runner.state);
      throw error;
    }
    this.#swaps.delete(id);
  }

  async #remove(id: string, proceed: () => void): Promise<void> {
    const stored = (await this.#storage.list()).find((state) => state.id === id);
    const hasEscrows = stored?.legs.some(({ locks }) => locks);
    // One that is not in the list lacks its chains, which this reports.
    const swap = this.#swaps.get(id) ?? (stored && hasEscrows ? this.#create(stored) : undefined);
    if (swap?.runner.isFinished === false && swap.status.finished)
      throw invalid('A payment may still be on its way, so the keys are kept until watchedUntil.');
    if (swap?.runner.isFinished === false)
      throw invalid(
        'The swap has not ended, and its coins would be lost. Cancel it and wait for the refund.',
      );
    if (swap) await reopenIfPaid(swap.runner, proceed);
    if (swap && !swap.runner.isFinished)
      throw invalid(
        'Coins came after the swap had ended. It is open again until they are refunded.',
      );
    proceed();
    await this.#storage.remove(id);
    this.#swaps.delete(id);
    await swap?.runner.stop();
  }

  async #begin(aborted: AbortSignal | undefined): Promise<void> {
    const [importer, { pollInterval }, { signal }] = [this.#importer, this.#settings, this.#ending];
    await abortable(this.#renewFileKey(), aborted);
    // First, so that no copy acts on what a backup knows to be out of date.
    await importer.takeImports(() => undefined);
    const states = await this.#storage.list();
    throwIfAborted(aborted);
    for (const state of states) this.#resume(state);
    // A swap that cannot run must not stop those that can, whose problems then report it.
    const isAnyOpen = [...this.#swaps.values()].some(({ runner }) => !runner.isFinished);
    if (importer.fault && !isAnyOpen) throw importer.fault;

    const takeImports = (): Promise<void> =>
      this.#queue(() => importer.takeImports((state) => this.#resume(state)));
    const onImport = async (): Promise<void> => {
      await takeImports();
      if (importer.fault) throw importer.fault;
    };
    this.#store.listen({ onImport, onPassphrase: () => this.#renewFileKey() }, signal);
    repeat(takeImports, Math.max(pollInterval, MIN_IMPORT_INTERVAL), signal);
    const { environment } = this.#settings;
    const latePayments = new LatePayments(() => environment.now());
    const runners = (): Runner[] => [...this.#swaps.values()].map(({ runner }) => runner);
    repeat(() => latePayments.search(runners()), pollInterval, signal, environment.newAlarm);
  }

  async #renewFileKey(): Promise<void> {
    this.#fileKey = await newPassphraseKey(this.#store);
    for (const swap of this.#swaps.values()) this.#announce(swap);
  }

  /** A swap that has ended does not need its chains, and is left out of the list without them. */
  #resume(state: SwapState): void {
    try {
      this.#start(this.#create(state));
    } catch (error) {
      if (!state.legs.every(hasEnded)) throw error;
    }
  }

  async #add(state: SwapState): Promise<Swap> {
    const swap = this.#create(state);
    try {
      await this.#storage.save(state);
      return this.#start(swap);
    } catch (error) {
      await swap.runner.stop();
      throw error;
    }
  }

  #create(state: SwapState): RunningSwap {
    if (this.#closed) throw this.#closed;
    const runner = new Runner(state, {
      chains: this.#settings.chains,
      environment: this.#settings.environment,
      pollInterval: this.#settings.pollInterval,
      fund: this.#options.fund,
      save: (next) => this.#storage.save(next),
      passphraseName: () => this.#fileKey.name,
      onPass: () => this.#announce(swap),
    });
    const [fileKey, otherProblem] = [() => this.#fileKey, () => this.#importer.fault];
    const swap: RunningSwap = new RunningSwap(runner, fileKey, otherProblem);
    return swap;
  }

  #start(swap: RunningSwap): Swap {
    if (this.#closed) throw this.#closed;
    void this.#swaps.get(swap.id)?.runner.stop();
    this.#swaps.set(swap.id, swap);
    swap.runner.wake();
    return swap;
  }

  #announce(swap: RunningSwap): void {
    const status = swap.refresh();
    // In a task of its own, so that a listener which throws cannot stop the engine.
    if (status) queueMicrotask(() => this.#options.onChange?.(status, swap));
  }

  #onLost(reason: QuorateError): void {
    if (this.#closed) return;
    this.#closed = reason;
    void this.close();
    queueMicrotask(() => this.#options.onClose?.(reason));
  }
}

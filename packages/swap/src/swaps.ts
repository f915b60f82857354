import { expectOptions, QuorateError } from '@quorate/sdk/internal/runtime';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';

import { Copies } from './copies.js';
import {
  createAcceptance,
  createOffer,
  type AcceptOptions,
  type OfferOptions,
  type Policy,
} from './create.js';
import { Runner } from './engine/runner.js';
import { LatePayments, reopenIfPaid } from './late-payments.js';
import { Ledger } from './ledger.js';
import { policyOf, POLL_INTERVAL, type RestoreOptions, type SwapsOptions } from './options.js';
import { decodeRecovery, withPassphrase } from './recovery.js';
import { newPassphraseKey, type PassphraseKey } from './recovery-key.js';
import { repeat } from './repeat.js';
import { hasEnded, type SwapState } from './state.js';
import { RunningSwap, type Swap } from './swap.js';

/** Milliseconds between looks for what another tab has imported, each of which decrypts the wallet. */
const MIN_IMPORT_INTERVAL = 2_000;

/** Runs a wallet's swaps. Opening it carries on with every swap that has not ended. */
export class Swaps {
  readonly #swaps = new Map<string, RunningSwap>();
  readonly #options: SwapsOptions;
  readonly #policy: Policy;
  /** Ends the work that belongs to no one swap. */
  readonly #ending = new AbortController();
  #ledger!: Ledger;
  #copies!: Copies;
  #fileKey!: PassphraseKey;
  #lastInLine: Promise<unknown> = Promise.resolve();
  #closed: QuorateError | undefined;
  #closing: Promise<void> | undefined;

  private constructor(options: SwapsOptions) {
    this.#policy = policyOf(options);
    this.#options = { ...options };
  }

  /** @throws `busy` if another tab runs these swaps, or `unknown-chain` if an open one needs a chain that is not given. */
  static async open(options: SwapsOptions): Promise<Swaps> {
    const swaps = new Swaps(options);
    swaps.#ledger = await Ledger.open(options.wallet, options.takeOver === true, (reason) =>
      swaps.#onLost(reason),
    );
    try {
      await swaps.#begin();
    } catch (error) {
      await swaps.close();
      throw error;
    }
    return swaps;
  }

  /**
   * Makes an offer, or a batch of them. Give each of `swap.offers` to one counterparty.
   *
   * @throws `unsafe-terms` for dust, unsafe time locks or a main network.
   */
  async offer(options: OfferOptions): Promise<Swap> {
    return this.#add(await createOffer(options, this.#policy));
  }

  /**
   * Accepts an offer, or a link that ends in one. Show `readOffer(offer)` to the user first.
   *
   * @throws `malformed`, `expired`, `unknown-chain` or `unsafe-terms`.
   */
  async accept(offer: string, options: AcceptOptions): Promise<Swap> {
    const state = await createAcceptance(offer, options, this.#policy);
    const isKnown = this.list().some(({ offers }) =>
      offers.includes(state.legs[0]?.offer as string),
    );
    if (isKnown)
      throw new QuorateError('replayed', 'This wallet has made or accepted this offer already.');
    return this.#add(state);
  }

  /**
   * Watches the swap of a recovery file: it claims what has been revealed, and refunds the rest. If
   * the wallet has that swap, it takes from the file only what is newer, and one that has ended is
   * looked at again for late payments.
   *
   * @throws `wrong-passphrase`, `malformed`, `damaged` or `unknown-chain`.
   */
  async restore(file: string | Uint8Array, options: RestoreOptions = {}): Promise<Swap> {
    const { passphrase, key } = expectOptions(options, 'options', ['passphrase', 'key']);
    const shelf = swapRecordsOf(this.#options.wallet);
    const { swap } = await decodeRecovery(file, {
      unwrap:
        passphrase === undefined ? (wrapped) => shelf.unwrap(wrapped) : withPassphrase(passphrase),
      keys: () => (key === undefined ? [] : [key]),
    });
    return this.#inTurn(() => this.#copies.restore(swap));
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
   * @throws `invalid-argument` if it has not ended or coins have come, `chain-failed` or `unknown-chain`.
   */
  remove(id: string): Promise<void> {
    return this.#inTurn(async () => {
      const stored = (await this.#ledger.list()).find((state) => state.id === id);
      const hasEscrows = stored?.legs.some(({ locks }) => locks);
      // One that is not in the list lacks its chains, which this reports.
      const swap = this.#swaps.get(id) ?? (stored && hasEscrows ? this.#create(stored) : undefined);
      if (swap?.runner.isFinished === false) {
        const message =
          'The swap has not ended, and its coins would be lost. Cancel it and wait for the refund.';
        throw new QuorateError('invalid-argument', message);
      }
      if (swap) await reopenIfPaid(swap.runner);
      if (swap && !swap.runner.state.legs.every(hasEnded)) {
        const message =
          'Coins came after the swap had ended. It is open again until they are refunded.';
        throw new QuorateError('invalid-argument', message);
      }
      await this.#ledger.remove(id);
      this.#swaps.delete(id);
      await swap?.runner.stop();
    });
  }

  /** Stops all work and lets another tab take over. The deadlines go on. */
  close(): Promise<void> {
    const reason = (this.#closed ??= new QuorateError(
      'closed',
      'The swaps are closed. Open them again.',
    ));
    this.#ending.abort();
    return (this.#closing ??= Promise.all(
      [...this.#swaps.values()].map((swap) => swap.close(reason)),
    ).then(() => this.#ledger.close()));
  }

  async #begin(): Promise<void> {
    const { wallet, pollInterval = POLL_INTERVAL } = this.#options;
    const { signal } = this.#ending;
    const shelf = swapRecordsOf(wallet);
    this.#fileKey = await newPassphraseKey(shelf);
    const copies = (this.#copies = new Copies(this.#ledger, {
      chains: this.#policy.chains,
      running: this.#swaps,
      add: (state) => this.#add(state),
      passphraseName: () => this.#fileKey.name,
    }));
    // First, so that no copy acts on what a backup knows to be out of date.
    await copies.takeImports(() => undefined);
    for (const state of await this.#ledger.list()) this.#resume(state);
    // A swap that cannot run must not stop those that can, whose problems then report it.
    if (copies.fault && this.list().every(({ status }) => status.finished)) throw copies.fault;

    const takeImports = (): Promise<void> =>
      this.#inTurn(() => copies.takeImports((state) => this.#resume(state)));
    const onImport = async (): Promise<void> => {
      await takeImports();
      if (copies.fault) throw copies.fault;
    };
    shelf.listen({ onImport, onPassphrase: () => this.#renewFileKey() }, signal);
    repeat(takeImports, Math.max(pollInterval, MIN_IMPORT_INTERVAL), signal);
    const latePayments = new LatePayments();
    const runners = (): Runner[] => [...this.#swaps.values()].map(({ runner }) => runner);
    repeat(() => latePayments.search(runners()), pollInterval, signal);
  }

  async #renewFileKey(): Promise<void> {
    this.#fileKey = await newPassphraseKey(swapRecordsOf(this.#options.wallet));
    for (const swap of this.#swaps.values()) this.#announce(swap);
  }

  /** Whatever replaces or forgets a swap runs alone. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#lastInLine.then(work);
    this.#lastInLine = done.catch(() => undefined);
    return done;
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
      await this.#ledger.save(state);
      return this.#start(swap);
    } catch (error) {
      await swap.runner.stop();
      throw error;
    }
  }

  #create(state: SwapState): RunningSwap {
    if (this.#closed) throw this.#closed;
    const { fund, pollInterval = POLL_INTERVAL } = this.#options;
    const save = (next: SwapState): Promise<void> => this.#ledger.save(next);
    const swap: RunningSwap = new RunningSwap(
      new Runner(state, {
        chains: this.#policy.chains,
        pollInterval,
        fund,
        save,
        passphraseName: () => this.#fileKey.name,
        onPass: () => this.#announce(swap),
      }),
      () => this.#fileKey,
      () => this.#copies.fault,
    );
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

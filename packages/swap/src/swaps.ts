import type { Wallet } from '@quorate/sdk';
import { expectOptions, QuorateError } from '@quorate/sdk/internal';

import type { Chain } from './chain.js';
import {
  createAcceptance,
  createOffer,
  type AcceptOptions,
  type OfferOptions,
  type Policy,
} from './create.js';
import { Runner } from './engine/runner.js';
import type { Payment } from './engine/scene.js';
import { Ledger } from './ledger.js';
import { decodeRecovery, isNewer, mergeCopy } from './recovery.js';
import type { SwapState } from './state.js';
import type { SwapStatus } from './status.js';
import { RunningSwap, type Swap } from './swap.js';
import { expectTiming, type Timing } from './timing.js';

const OPTIONS = [
  'wallet',
  'chains',
  'fund',
  'onChange',
  'onClose',
  'timing',
  'allowMainnet',
  'pollInterval',
  'takeOver',
];
const MAX_POLL_INTERVAL = 600_000;

/** The options of `Swaps.open`. */
export interface SwapsOptions {
  /** Its encrypted store keeps the swaps, and its backups include them. */
  wallet: Wallet;
  chains: readonly Chain[];
  /** Pays from the user's own wallet. It is called at most once for each payment. Without it, show `next.payments`. */
  fund?: ((payment: Payment) => unknown) | undefined;
  /** Hears of each change in a swap's status. */
  onChange?: ((status: SwapStatus, swap: Swap) => void) | undefined;
  /** Hears that another tab has taken over, and that this engine has stopped. */
  onClose?: ((reason: QuorateError) => void) | undefined;
  /** The times of your offers, and the bounds on those that you accept. */
  timing?: Partial<Timing> | undefined;
  /** The code is unaudited, so main networks are refused without this. */
  allowMainnet?: boolean | undefined;
  /** Milliseconds between looks at the chains: 30,000 unless given. A large batch looks less often. */
  pollInterval?: number | undefined;
  /** Stops another tab or process that runs this wallet's swaps, instead of failing with `busy`. */
  takeOver?: boolean | undefined;
}

/** Runs a wallet's swaps. Opening it carries on with every swap that has not ended. */
export class Swaps {
  readonly #swaps = new Map<string, RunningSwap>();
  readonly #options: SwapsOptions;
  readonly #policy: Policy;
  #ledger!: Ledger;
  #closed: QuorateError | undefined;
  #closing: Promise<void> | undefined;

  private constructor(options: SwapsOptions) {
    const {
      chains,
      timing,
      allowMainnet,
      pollInterval = 1,
    } = expectOptions(options, 'options', OPTIONS);
    const ids = Array.isArray(chains)
      ? chains.map((chain: Partial<Chain> | undefined) => chain?.id)
      : [undefined];
    if (ids.includes(undefined) || new Set(ids).size < ids.length) {
      throw new QuorateError(
        'invalid-argument',
        'chains must be a list of different chains, as bitcoin() and evm() make them.',
      );
    }
    if (!(
      typeof pollInterval === 'number' &&
      pollInterval >= 1 &&
      pollInterval <= MAX_POLL_INTERVAL
    )) {
      throw new QuorateError(
        'invalid-argument',
        `pollInterval must be from 1 to ${MAX_POLL_INTERVAL} milliseconds.`,
      );
    }
    this.#options = { ...options };
    this.#policy = {
      chains: [...chains],
      timing: expectTiming(timing),
      allowMainnet: allowMainnet === true,
    };
  }

  /** @throws `busy` if another tab runs these swaps, or `unknown-chain` if an open one needs a chain that is not given. */
  static async open(options: SwapsOptions): Promise<Swaps> {
    const swaps = new Swaps(options);
    swaps.#ledger = await Ledger.open(options.wallet, options.takeOver === true, (reason) =>
      swaps.#onLost(reason),
    );
    try {
      for (const state of await swaps.#ledger.list()) swaps.#resume(state);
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
   */
  async restore(file: string | Uint8Array): Promise<Swap> {
    const { swap: copy } = decodeRecovery(file);
    const stored = (await this.#ledger.list()).find(({ id }) => id === copy.id);
    const known = this.#swaps.get(copy.id);
    if (!known || known.runner.isFinished) return this.#add(mergeCopy(stored ?? copy, copy));
    if (isNewer(copy, known.runner.state))
      await known.runner.change((draft) => Object.assign(draft, mergeCopy(draft, copy)));
    return known;
  }

  /** Oldest first. */
  list(): Swap[] {
    return [...this.#swaps.values()].sort(
      (a, b) => a.runner.state.created - b.runner.state.created,
    );
  }

  /** Forgets a swap that has ended, and its keys. */
  async remove(id: string): Promise<void> {
    if (this.#swaps.get(id)?.runner.isFinished === false) {
      throw new QuorateError(
        'invalid-argument',
        'The swap has not ended, and its coins would be lost. Cancel it and wait for the refund.',
      );
    }
    await this.#ledger.remove(id);
    this.#swaps.delete(id);
  }

  /** Stops all work and lets another tab take over. The deadlines go on. */
  close(): Promise<void> {
    const reason = (this.#closed ??= new QuorateError(
      'closed',
      'The swaps are closed. Open them again.',
    ));
    return (this.#closing ??= Promise.all(
      [...this.#swaps.values()].map((swap) => swap.close(reason)),
    ).then(() => this.#ledger.close()));
  }

  /** A swap that has ended does not need its chains, and is left out of the list without them. */
  #resume(state: SwapState): void {
    try {
      this.#start(this.#create(state));
    } catch (error) {
      if (state.legs.some(({ outcome }) => outcome === undefined)) throw error;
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
    const { fund, pollInterval = 30_000 } = this.#options;
    const save = (next: SwapState): Promise<void> => this.#ledger.save(next);
    const swap: RunningSwap = new RunningSwap(
      new Runner(state, {
        chains: this.#policy.chains,
        pollInterval,
        fund,
        save,
        onPass: () => this.#announce(swap),
      }),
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

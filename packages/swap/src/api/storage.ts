import { QuorateError } from '@quorate/sdk/internal/runtime';
import type { SwapRecords, SwapStore } from '@quorate/sdk/internal/wallet';

import { randomHex } from '../protocol/keys.js';
import { expectSwap, type SwapState } from '../protocol/state.js';

/** Where there are no Web Locks, an engine that dies is replaced after this many milliseconds. */
const LEASE = 15_000;

/**
 * The swaps in a wallet, for one engine at a time. Each write checks that this engine is still the
 * holder, so one that was replaced can store nothing, and therefore sends nothing new.
 */
export class SwapStorage {
  readonly #holder = randomHex(16);
  #release: () => void = () => undefined;
  /** Resolves once the Web Lock is free, which is a little after its release. */
  #released: Promise<void> | undefined;

  constructor(
    private readonly store: SwapStore,
    private readonly onLost: (error: QuorateError) => void,
  ) {}

  /** Makes this engine the holder. */
  async open(takeOver: boolean): Promise<void> {
    await this.#acquire(takeOver).catch((error: unknown) => {
      this.#release();
      throw error;
    });
  }

  async list(): Promise<SwapState[]> {
    return Object.values((await this.store.read()).records).map(expectSwap);
  }

  /** The swaps that backups have brought, and that wait to be merged. */
  async imported(): Promise<object[]> {
    return (await this.store.read()).imported ?? [];
  }

  dropImported(copies: readonly object[]): Promise<void> {
    const merged = new Set(copies.map((copy) => JSON.stringify(copy)));
    return this.#write((held) => {
      const rest = held.imported?.filter((copy) => !merged.has(JSON.stringify(copy)));
      return { ...held, imported: rest?.length ? rest : undefined };
    });
  }

  save(...states: SwapState[]): Promise<void> {
    const saved = Object.fromEntries(states.map((state) => [state.id, state]));
    return this.#write((held) => ({ ...held, records: { ...held.records, ...saved } }));
  }

  remove(id: string): Promise<void> {
    return this.#write((held) => ({
      ...held,
      records: Object.fromEntries(Object.entries(held.records).filter(([key]) => key !== id)),
    }));
  }

  async close(): Promise<void> {
    await this.store
      .update((held) =>
        held.lease?.holder === this.#holder ? { ...held, lease: undefined } : held,
      )
      .catch(() => undefined);
    this.#release();
    await this.#released;
  }

  async #acquire(takeOver: boolean): Promise<void> {
    const locks = (globalThis.navigator as Navigator | undefined)?.locks;
    // A Web Lock ends with its tab, so its holder needs no timer, which a hidden tab would not get.
    const inBrowser = locks !== undefined && typeof indexedDB !== 'undefined';
    if (inBrowser) await this.#lockTab(locks, takeOver);
    const leased = (held: SwapRecords): SwapRecords => ({
      ...held,
      lease: { holder: this.#holder, until: inBrowser ? 0 : Date.now() + LEASE },
    });
    await this.store.update((held) => {
      if (!takeOver && (held.lease?.until ?? 0) > Date.now()) throw inUse();
      return leased(held);
    });
    if (inBrowser) return;
    const timer = setInterval(() => void this.#write(leased).catch(() => undefined), LEASE / 3);
    this.#release = () => clearInterval(timer);
  }

  #lockTab(locks: LockManager, takeOver: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const hold = (lock: Lock | null): Promise<void> | void => {
        if (!lock) return reject(inUse());
        resolve();
        return new Promise((release) => (this.#release = release));
      };
      const options = takeOver ? { steal: true } : { ifAvailable: true };
      this.#released = locks
        .request(`quorate-swaps-${this.store.name}`, options, hold)
        .then(() => undefined)
        .catch(() => {
          reject(inUse());
          this.onLost(replaced());
        });
    });
  }

  async #write(change: (held: SwapRecords) => SwapRecords): Promise<void> {
    const lost = replaced();
    try {
      await this.store.update((held) => {
        if (held.lease?.holder !== this.#holder) throw lost;
        return change(held);
      });
    } catch (error) {
      if (error === lost) this.onLost(lost);
      throw error;
    }
  }
}

function inUse(): QuorateError {
  const message =
    "Another tab or process runs this wallet's swaps. Close it, or pass takeOver: true.";
  return new QuorateError('busy', message);
}

function replaced(): QuorateError {
  return new QuorateError('closed', "Another tab or process has taken over this wallet's swaps.");
}

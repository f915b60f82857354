// Two chains, a relay and a clock in memory, and users whose engines can be killed at any effect.
// Nothing happens by itself: `step` moves the clock, and gives each engine its passes.

import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, vi } from 'vitest';

import { Swaps, type SwapsOptions } from '../../src/index.js';
import * as client from '../../src/relay/client.js';
import type { RunningSwap } from '../../src/api/swap.js';
import { AMOUNT, HOUR, MemoryChain } from './memory-chain.js';
import { importInto, plainWallet } from './wallet.js';

export const STEP = HOUR / 2;
const MAX_PASSES = 5;

export function useFakeClock(): void {
  const toFake = ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
  beforeEach(() => void vi.useFakeTimers({ toFake }));
  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
}

export class MemoryWorld {
  /** The chooser gives the first one's coin. */
  readonly chains = [new MemoryChain('memory:a'), new MemoryChain('memory:b')];
  readonly users: User[] = [];
  readonly boxes = new Map<string, Uint8Array>();
  /** The time between each chain's blocks. */
  paces = [HOUR, HOUR];
  /** Whose engine is running, so that a dead one posts nothing. */
  acting: User | undefined;
  isRelaySilent = false;
  readonly began = Date.now();
  readonly #lastBlocks = [Date.now(), Date.now()];

  constructor() {
    vi.spyOn(client, 'connectRelay')
      .mockClear()
      .mockImplementation(() => {
        const posted = new Map();
        return {
          connected: true,
          post: (box, message) => {
            if (this.acting?.isDead) return;
            for (const boxes of [posted, this.boxes]) boxes.set(box, message);
          },
          isKnown: () => !this.isRelaySilent,
          isDelivered: (box) => posted.has(box),
          read: (box) => {
            if (this.isRelaySilent) return undefined;
            // As after a restart of the relay, a running engine posts again.
            for (const [name, message] of posted)
              if (!this.boxes.has(name)) this.boxes.set(name, message);
            return this.boxes.get(box);
          },
          close: () => undefined,
        };
      });
  }

  /** Gives the chooser, and then each counterparty, with the offers accepted. */
  async start(legs = 1, wallets = []): Promise<User[]> {
    const users = Array.from({ length: legs + 1 }, (_, k) => new User(this, wallets[k]));
    for (const user of users) await user.open();
    const [chooser, ...others] = users;
    const [give, take] = this.chains.map(({ id }) => ({ chain: id, amount: AMOUNT }));
    const addresses = { [give.chain]: 'mine', [take.chain]: 'mine' };
    const { offers } = await chooser.swaps.offer({
      ...{ relay: 'ws://127.0.0.1/', addresses, expiresIn: 7200, patience: 3600 },
      legs: Array(legs).fill({ give, take }),
    });
    for (const [k, { swaps }] of others.entries()) await swaps.accept(offers[k], { addresses });
    this.users.push(...users);
    return users;
  }

  /** Lets time pass with no engine running. */
  sleep(time: number): void {
    vi.setSystemTime(Date.now() + time);
    for (const [k, chain] of this.chains.entries()) {
      for (; this.#lastBlocks[k] + this.paces[k] <= Date.now(); chain.mine())
        this.#lastBlocks[k] += this.paces[k];
    }
  }

  async step(time = STEP): Promise<void> {
    // Messages are quick, so the engines take turns until none has more to say.
    for (let pass = 0, isBusy = true; isBusy && pass < MAX_PASSES; pass++) {
      isBusy = false;
      for (const user of this.users) isBusy = (await user.act()) || isBusy;
    }
    this.sleep(time);
  }

  async until(condition: () => unknown): Promise<void> {
    for (let steps = 0; !condition(); steps++) {
      if (steps > 250)
        throw new Error(`Stuck at ${this.users.map(({ stages }) => stages).join(' and ')}.`);
      await this.step();
    }
  }

  finish(...users: User[]): Promise<void> {
    return this.until(() => users.every(({ swap }) => swap.runner.isFinished));
  }

  async close(): Promise<void> {
    for (const user of this.users) await user.close();
    vi.clearAllTimers();
  }
}

export class User {
  swaps: Swaps;
  wallet;
  isDead = true;
  /** The recovery files that were saved, oldest first. */
  readonly files: string[] = [];
  /** The spends that reached a node. */
  readonly sent = [];
  /** Sees `write`, `wrote`, `sent` and each call of a chain. It may throw, or call `kill`. */
  onEvent: (name: string, subject?) => unknown = () => undefined;
  pays = true;
  saves = true;
  /** The y of the first claim that was stored. */
  revealed;
  /** What the engine last told its user. */
  status;
  readonly view = {
    lag: 0,
    hidesMempool: false,
    onCall: (name, spend) => this.#event(name, spend),
    afterSend: (spend) => (this.sent.push(spend), this.#event('sent', spend)),
  };
  readonly #paid = new Map();

  constructor(
    private readonly world: MemoryWorld,
    wallet?,
  ) {
    this.wallet = wallet ?? this.#newWallet();
  }

  get swap(): RunningSwap {
    return this.swaps.list().at(-1) as RunningSwap;
  }

  get stages(): string[] {
    return this.swap.status.legs.map(({ stage }) => stage);
  }

  /** Each leg's deposits as they really are, in our escrow and in theirs. */
  get deposits() {
    return this.swap.runner.viewsOf().map((view) => this.#depositsOf(view));
  }

  /** The same for each leg that the user has paid into, even if the engine has forgotten it. */
  get payments() {
    return [...this.#paid.values()].map((view) => this.#depositsOf(view));
  }

  chainOf({ id }): MemoryChain {
    return this.world.chains.find((chain) => chain.id === id);
  }

  async open(options: Partial<SwapsOptions> = {}): Promise<void> {
    await this.close();
    this.isDead = false;
    const chains = this.world.chains.map((chain) => chain.connect(this.view));
    this.swaps = await Swaps.open({ wallet: this.wallet, chains, ...options });
  }

  /** From here on the engine has no effect. */
  kill(): void {
    this.isDead = true;
  }

  async close(): Promise<void> {
    this.kill();
    await this.swaps?.close();
  }

  /** Loses the wallet, and opens an empty one. */
  async replaceWallet(): Promise<void> {
    await this.close();
    this.wallet = this.#newWallet();
    await this.open();
  }

  backUp() {
    return swapRecordsOf(this.wallet).read();
  }

  import(backup): Promise<void> {
    return importInto(this.wallet, backup);
  }

  /** Runs a pass, does what the status asks, and gives whether the state has changed. */
  async act(): Promise<boolean> {
    const { swap } = this;
    if (this.isDead || !swap) return false;
    this.world.acting = this;
    const { state } = swap.runner;
    await swap.runner.runPass();
    if (this.isDead) return false;
    const { next } = (this.status = swap.status);
    for (const { chain, address, amount, by } of this.pays ? next.payments : []) {
      if (this.#paid.has(address) || by < Date.now()) continue;
      const asking = swap.runner.actions.findIndex(({ payments }) =>
        payments.some(({ payment }) => payment.address === address),
      );
      this.#paid.set(address, swap.runner.viewOf(asking));
      this.chainOf({ id: chain }).pay(address, amount);
    }
    if (next.action === 'save-recovery' && this.saves) {
      this.files.push(swap.recoveryFile());
      await swap.confirmRecoverySaved().catch(() => undefined);
    }
    return swap.runner.state !== state;
  }

  #depositsOf(view) {
    const at = (side) =>
      view.leg.locks ? this.chainOf(view.terms.chains[side]).deposits(view.escrow(side)) : [];
    return { own: at('own'), theirs: at('theirs') };
  }

  #newWallet() {
    return plainWallet(
      (state) => this.#event('write', state),
      (state) => {
        this.revealed ??= state.legs.find(({ revealed }) => revealed)?.revealed;
        this.onEvent('wrote', state);
      },
    );
  }

  #event(name, subject): void {
    if (!this.isDead) this.onEvent(name, subject);
    if (this.isDead) throw new Error('killed');
  }
}

import type { Wallet } from '@quorate/sdk';

import type { Chain, Transaction } from '../../src/chains/driver.js';
import { Swaps, type Payment, type SwapsOptions, type SwapStatus } from '../../src/index.js';
import type { SwapState } from '../../src/protocol/state.js';
import type { RunningSwap } from '../../src/api/swap.js';
import { plainWallet } from './wallet.js';
import type { Node, World } from './world.js';

export interface Traits {
  wallet?: Wallet;
  /** Other clients of the world's two chains. */
  chains?: Chain[];
  /** Sees each state before it is stored and acted on. A cheat changes it. */
  onWrite?: (state: SwapState) => unknown;
  /** What the user's wallet really pays. */
  pays?: (payment: Payment) => bigint;
  /** Replaces methods of a chain, for this party alone. */
  override?: (chain: Chain, party: Party) => Partial<Chain> | false;
}

/** Pre-signs, but never sends the result. */
export const withholding = {
  onWrite: ({ legs }) => legs[0].rounds.forEach((round) => delete round.released),
};

/** One user: an engine, a wallet that pays what it is asked to, and a record of all they did. */
export class Party {
  swaps!: Swaps;
  wallet: Wallet;
  readonly addresses: Record<string, string> = {};
  /** The calls of the funding callback. */
  readonly asked: Payment[] = [];
  /** Each transaction that the engine tried to broadcast. */
  readonly sent: Transaction[] = [];
  readonly seen: SwapStatus[] = [];
  /** The recovery file as it was before any funding. */
  file = '';
  /** The last one that the user was told to save. */
  lastFile = '';
  /** Keeps broadcasts from reaching the node. */
  muted = false;

  constructor(
    private readonly world: World,
    readonly traits: Traits,
  ) {
    this.wallet = traits.wallet ?? plainWallet(traits.onWrite);
  }

  get swap(): RunningSwap {
    return this.swaps.list().at(-1) as RunningSwap;
  }

  get state(): SwapState {
    return this.swap.runner.state;
  }

  get stages(): string[] {
    return this.swap.status.legs.map(({ stage }) => stage);
  }

  async open(options: Partial<SwapsOptions> = {}): Promise<void> {
    const { chains = this.world.nodes.map(({ chain }) => chain), pays } = this.traits;
    this.swaps = await Swaps.open({
      wallet: this.wallet,
      chains: chains.map((chain) => this.#observe(chain)),
      // On Bitcoin, the blocks that concurrent swaps need would come near a day's deadlines.
      timing: chains[1].pace.tick === 600 ? { lock: 2 * 86_400 } : undefined,
      pollInterval: 20_000,
      fund: (payment) => {
        this.asked.push(payment);
        return this.world.pay({ ...payment, amount: pays?.(payment) ?? payment.amount });
      },
      onChange: (status, swap) => {
        this.seen.push(status);
        if (status.next.action !== 'save-recovery') return;
        this.lastFile = swap.recoveryFile();
        this.file ||= this.lastFile;
        swap.confirmRecoverySaved().catch(() => undefined);
      },
      ...options,
    });
  }

  close(): Promise<void> {
    return this.swaps.close();
  }

  /** Loses the wallet, and goes on with a new one and a recovery file. */
  async restore(file: string | Uint8Array = this.file): Promise<void> {
    await this.close();
    this.wallet = plainWallet();
    await this.open();
    await this.swaps.restore(file);
  }

  /** What reached the user's address, apart from the change of what they paid for fees. */
  async received(node: Node): Promise<bigint> {
    const { id } = node.chain;
    let balance = await node.balance(this.addresses[id]);
    for (const payment of this.asked.filter(({ chain }) => chain === id)) {
      const paid = this.traits.pays?.(payment) ?? payment.amount;
      const principal = payment.purpose === 'gas' ? 0n : 10n ** BigInt(node.chain.decimals);
      if (paid > principal) balance -= paid - principal;
    }
    return balance;
  }

  #observe(chain: Chain): Chain {
    const { id, symbol, decimals, mainnet, confirmations, pace, source, queriesPerRequest } = chain;
    const observed: Chain = {
      ...{ id, symbol, decimals, mainnet, confirmations, pace, source, queriesPerRequest },
      canAdvance: chain.canAdvance,
      readToken: (...args) => chain.readToken(...args),
      checkToken: (...args) => chain.checkToken(...args),
      costs: (plan) => chain.costs(plan),
      checkAddress: (address) => chain.checkAddress(address),
      checkPayee: (address) => chain.checkPayee(address),
      holdsCoins: (queries) => chain.holdsCoins(queries),
      minimum: () => chain.minimum(),
      tip: () => chain.tip(),
      digest: (...args) => chain.digest(...args),
      requiredPayment: (...args) => chain.requiredPayment(...args),
      prepare: async (escrow, intent, terms) => {
        const transaction = await chain.prepare(escrow, intent, terms);
        if (transaction && intent.kind === 'sweep') this.world.wantBlocks(id);
        return transaction;
      },
      deposits: async (escrow, sent) => {
        const deposits = await chain.deposits(escrow, sent);
        const newest = ({ depth, advanceDepth, spend }) => spend?.depth ?? advanceDepth ?? depth;
        if (deposits.found.some((deposit) => newest(deposit) < confirmations))
          this.world.wantBlocks(id);
        return deposits;
      },
      broadcast: async (transaction) => {
        this.sent.push(transaction);
        if (this.muted) return;
        await chain.broadcast(transaction);
        this.world.wantBlocks(id);
      },
    };
    return { ...observed, ...this.traits.override?.(observed, this) };
  }
}

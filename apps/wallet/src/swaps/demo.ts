// What `npm start` provides for swaps: a relay, two local chains, a faucet and the chains' clock.

import { formatAmount, readOffer, type Chain, type Coins, type Timing } from '@quorate/swap';
import { evm, type EvmOptions } from '@quorate/swap/evm';
import type { Hex } from 'viem';

import { callDemo } from '../demo/api.js';
import { UNKNOWN_COINS } from './plain-words.js';

export type LocalChain = Chain & Pick<EvmOptions, 'chainId' | 'url'>;

interface Settings {
  relay: string;
  chains: [EvmOptions, EvmOptions];
  timing: Timing;
  faucet: string;
  clock: string;
}

export class Demo {
  readonly chains: readonly [LocalChain, LocalChain];

  private constructor(readonly settings: Settings) {
    const [first, second] = settings.chains;
    this.chains = [localChain(first), localChain(second)];
  }

  static async load(): Promise<Demo> {
    return new Demo(await callDemo<Settings>('demo.json'));
  }

  chain(id: string): LocalChain {
    const chain = this.chains.find((each) => each.id === id);
    if (!chain) throw new Error(UNKNOWN_COINS);
    return chain;
  }

  /** The exact amount, such as `0.5 RED`. */
  format({ chain, amount }: Coins): string {
    return formatAmount(amount, this.chain(chain));
  }

  /** Each run has new chains under the same ids, so only the relay's port tells runs apart. */
  isOfThisRun(offer: string): boolean {
    return readOffer(offer).relay === new URL(this.settings.relay).href;
  }

  /** Gives the faucet's transaction. */
  async requestCoins(address: string, { chain, amount }: Coins): Promise<Hex> {
    const body = { chain, address, amount: String(amount) };
    return (await callDemo<{ transaction: Hex }>(this.settings.faucet, body)).transaction;
  }

  /** Moves both chains' clocks on, for everyone. */
  async skip(seconds: number): Promise<void> {
    await callDemo(this.settings.clock, { seconds });
  }
}

function localChain(options: EvmOptions): LocalChain {
  return { ...evm(options), chainId: options.chainId, url: options.url };
}

// What `npm start` provides for swaps: a relay, two local chains, a token, a faucet and the chains' clock.

import {
  formatAmount,
  readOffer,
  type Asset,
  type Chain,
  type Coins,
  type Timing,
} from '@quorate/swap';
import { evm, type EvmOptions } from '@quorate/swap/evm';
import type { Hex } from 'viem';

import { callDemo } from '../demo/api.js';
import { UNKNOWN_COINS } from './plain-words.js';

export type LocalChain = Chain & { chainId: number; url: string };
type ChainSettings = EvmOptions & { url: string };
/** What tells one asset from another. */
export type AssetName = Pick<Coins, 'chain' | 'token'>;

interface Settings {
  relay: string;
  chains: [ChainSettings, ChainSettings];
  tokens: { chain: string; token: string }[];
  timing: Timing;
  faucet: string;
  clock: string;
}

export class Demo {
  readonly chains: readonly [LocalChain, LocalChain];
  /** The chains' own coins, and then the tokens. */
  readonly assets: Asset[];

  private constructor(readonly settings: Settings) {
    const [first, second] = settings.chains;
    this.chains = [localChain(first), localChain(second)];
    this.assets = this.chains.map(({ id, symbol, decimals }) => ({ chain: id, symbol, decimals }));
  }

  static async load(): Promise<Demo> {
    const demo = new Demo(await callDemo<Settings>('demo.json'));
    for (const { chain, token } of demo.settings.tokens)
      demo.assets.push(await demo.chain(chain).readToken(token));
    return demo;
  }

  chain(id: string): LocalChain {
    const chain = this.chains.find((each) => each.id === id);
    if (!chain) throw new Error(UNKNOWN_COINS);
    return chain;
  }

  /** It goes by a token's contract, so one that copies a known symbol is not known. */
  asset(name: AssetName): Asset {
    const asset = this.assets.find((each) => isSameAsset(each, name));
    if (!asset) throw new Error(UNKNOWN_COINS);
    return asset;
  }

  /** The exact amount, such as `0.5 RED`. A token that the wallet does not know has its contract beside it. */
  format(coins: Coins & Partial<Asset>): string {
    const known = this.assets.find((each) => isSameAsset(each, coins));
    const unit = known
      ? { ...known, token: undefined }
      : { symbol: 'units', decimals: 0, ...coins };
    return formatAmount(coins.amount, unit);
  }

  /** Each run has new chains under the same ids, so only the relay's port tells runs apart. */
  isOfThisRun(offer: string): boolean {
    return readOffer(offer).relay === new URL(this.settings.relay).href;
  }

  /** Gives the faucet's transaction. */
  async requestCoins(address: string, { chain, token, amount }: Coins): Promise<Hex> {
    const body = { chain, token, address, amount: String(amount) };
    return (await callDemo<{ transaction: Hex }>(this.settings.faucet, body)).transaction;
  }

  /** Moves both chains' clocks on, for everyone. */
  async skip(seconds: number): Promise<void> {
    await callDemo(this.settings.clock, { seconds });
  }
}

export function isSameAsset(one: AssetName, other: AssetName): boolean {
  return one.chain === other.chain && one.token?.toLowerCase() === other.token?.toLowerCase();
}

function localChain(options: ChainSettings): LocalChain {
  return { ...evm(options), chainId: options.chainId, url: options.url };
}

import { expectOptions } from '@quorate/sdk/internal/runtime';

import { invalid } from '../../common/errors.js';
import { expectNodeUrl } from '../node-url.js';

/** A wallet or node that speaks EIP-1193. */
export interface Provider {
  /** Asks for one method of JSON-RPC. */
  request(question: { method: string; params?: unknown }): Promise<unknown>;
}

/** The options of `evm`. */
export interface EvmOptions {
  /** Any id but those of known test and development chains counts as a main network. */
  chainId: number;
  /** The node's JSON-RPC address. It may carry `user:password@`, which is never stored. */
  url?: string | undefined;
  /** In place of `url`: the user's wallet, such as `window.ethereum`. It must stay on this chain. */
  provider?: Provider | undefined;
  /** Declares a private chain to be a test chain, whose coins are worth nothing. */
  testnet?: boolean | undefined;
  /** `ETH` unless given. */
  symbol?: string | undefined;
  /**
   * The least depth that counts as final: 64, or 6 on test chains and 2 on development chains.
   * With 64 or more, the chain must have finalized the block too. With fewer, depth alone counts.
   */
  confirmations?: number | undefined;
  /** Typical seconds between blocks: 12, or 1 on development chains. */
  blockTime?: number | undefined;
  /** A node whose newest block is older is lagging: 300 seconds, or never on development chains. */
  maxTipAge?: number | undefined;
}

export interface Settings {
  chainId: number;
  endpoint: URL | Provider;
  symbol: string;
  confirmations: number;
  blockTime: number;
  maxTipAge: number;
  mainnet: boolean;
  /** The seconds that a block may take to be finalized. Missing if depth alone counts. */
  finality: number | undefined;
}

const OPTIONS = [
  'chainId',
  'url',
  'provider',
  'testnet',
  'symbol',
  'confirmations',
  'blockTime',
  'maxTipAge',
];

export const ETHEREUM = 1;
/** Whoever asks for less than a main network's depth has chosen speed over finality. */
const FULL_DEPTH = 64;
/** Ethereum takes up to three epochs. A rollup must first post its blocks there. */
const FINALITY = { ethereum: 1200, other: 3600 };

/** The defaults of geth and anvil. */
const DEVELOPMENT_CHAINS = [1337, 31337];
/** Sepolia, Holesky and Hoodi; Sepolia's OP, Base, Arbitrum and Scroll; Amoy, Fuji and BNB's. */
const TEST_CHAINS = [11155111, 17000, 560048, 11155420, 84532, 421614, 534351, 80002, 43113, 97];

/** Ethereum, OP, BNB, Gnosis, Unichain, Polygon, zkSync, Mantle, Base, Arbitrum, Celo, Avalanche, Linea, Blast and Scroll. */
const MAIN_CHAINS = [
  1, 10, 56, 100, 130, 137, 324, 5000, 8453, 42161, 42220, 43114, 59144, 81457, 534352,
];

export function settingsOf(options: EvmOptions): Settings {
  const { chainId, url, provider, testnet = false } = expectOptions(options, 'options', OPTIONS);
  if (url !== undefined && provider !== undefined) throw invalid('Give url or provider, not both.');
  const endpoint = provider === undefined ? expectNodeUrl(url, 'url') : expectProvider(provider);
  if (typeof testnet !== 'boolean') throw invalid('testnet must be true or false.');
  if (testnet && MAIN_CHAINS.includes(chainId))
    throw invalid(`Chain ${chainId} is a main network, and cannot be declared a test chain.`);
  const isLocal = DEVELOPMENT_CHAINS.includes(chainId);
  const mainnet = !testnet && !isLocal && !TEST_CHAINS.includes(chainId);
  const {
    symbol = 'ETH',
    confirmations = isLocal ? 2 : mainnet ? FULL_DEPTH : 6,
    blockTime = isLocal ? 1 : 12,
    maxTipAge = isLocal ? Infinity : 300,
  } = options;
  for (const [name, value] of Object.entries({ chainId, confirmations }))
    if (!Number.isSafeInteger(value) || value < 1)
      throw invalid(`${name} must be a whole number above 0.`);
  if (!Number.isFinite(blockTime) || blockTime <= 0)
    throw invalid('blockTime must be above 0 seconds.');
  if (typeof maxTipAge !== 'number' || !(maxTipAge > 0))
    throw invalid('maxTipAge must be above 0 seconds.');
  if (typeof symbol !== 'string' || !/^[\w.-]{1,12}$/.test(symbol))
    throw invalid('symbol must be 1 to 12 letters or digits.');
  const wait = chainId === ETHEREUM ? FINALITY.ethereum : FINALITY.other;
  const finality = confirmations >= FULL_DEPTH ? wait : undefined;
  return { chainId, endpoint, symbol, confirmations, blockTime, maxTipAge, mainnet, finality };
}

export function expectProvider(provider: Provider): Provider {
  if (typeof (provider as Partial<Provider> | null)?.request === 'function') return provider;
  throw invalid('provider must have the request method of EIP-1193, as window.ethereum has.');
}

export function withoutPassword(url: URL): string {
  return url.origin + url.pathname + url.search;
}

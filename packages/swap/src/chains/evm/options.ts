import { expectOptions } from '@quorate/sdk/internal/runtime';

import { invalid } from '../../common/errors.js';
import { expectNodeUrl } from '../node-url.js';

/** The options of `evm`. */
export interface EvmOptions {
  /** Any id but those of known test and development chains counts as a main network. */
  chainId: number;
  /** The node's JSON-RPC address. It may carry `user:password@`, which is never stored. */
  url: string;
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
  url: URL;
  symbol: string;
  confirmations: number;
  blockTime: number;
  maxTipAge: number;
  mainnet: boolean;
  /** The seconds that a block may take to be finalized. Missing if depth alone counts. */
  finality: number | undefined;
}

const OPTIONS = ['chainId', 'url', 'symbol', 'confirmations', 'blockTime', 'maxTipAge'];

export const ETHEREUM = 1;
/** Whoever asks for less than a main network's depth has chosen speed over finality. */
const FULL_DEPTH = 64;
/** Ethereum takes up to three epochs. A rollup must first post its blocks there. */
const FINALITY = { ethereum: 1200, other: 3600 };

/** The defaults of geth and anvil. */
const DEVELOPMENT_CHAINS = [1337, 31337];
/** Sepolia, Holesky and Hoodi; Sepolia's OP, Base, Arbitrum and Scroll; Amoy, Fuji and BNB's. */
const TEST_CHAINS = [11155111, 17000, 560048, 11155420, 84532, 421614, 534351, 80002, 43113, 97];

export function settingsOf(options: EvmOptions): Settings {
  const { chainId } = expectOptions(options, 'options', OPTIONS);
  const url = expectNodeUrl(options.url, 'url');
  const isLocal = DEVELOPMENT_CHAINS.includes(chainId);
  const mainnet = !isLocal && !TEST_CHAINS.includes(chainId);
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
  return { chainId, url, symbol, confirmations, blockTime, maxTipAge, mainnet, finality };
}

export function withoutPassword(url: URL): string {
  return url.origin + url.pathname + url.search;
}

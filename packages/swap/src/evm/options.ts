import { expectOptions, QuorateError } from '@quorate/sdk/internal';

/** The options of `evm`. */
export interface EvmOptions {
  /** Any id but those of known test and development chains counts as a main network. */
  chainId: number;
  /** The node's JSON-RPC address. It may carry `user:password@`, which is never stored. */
  url: string;
  /** `ETH` unless given. */
  symbol?: string | undefined;
  /** The depth that counts as final: 64, or 6 on test chains and 2 on development chains. */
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
}

const OPTIONS = ['chainId', 'url', 'symbol', 'confirmations', 'blockTime', 'maxTipAge'];

/** The defaults of geth and anvil. */
const DEVELOPMENT_CHAINS = [1337, 31337];
/** Sepolia, Holesky and Hoodi; Sepolia's OP, Base, Arbitrum and Scroll; Amoy, Fuji and BNB's. */
const TEST_CHAINS = [11155111, 17000, 560048, 11155420, 84532, 421614, 534351, 80002, 43113, 97];

export function settingsOf(options: EvmOptions): Settings {
  const { chainId } = expectOptions(options, 'options', OPTIONS);
  const url = urlOf(options.url);
  const isLocal = DEVELOPMENT_CHAINS.includes(chainId);
  const mainnet = !isLocal && !TEST_CHAINS.includes(chainId);
  const {
    symbol = 'ETH',
    confirmations = isLocal ? 2 : mainnet ? 64 : 6,
    blockTime = isLocal ? 1 : 12,
    maxTipAge = isLocal ? Infinity : 300,
  } = options;
  for (const [name, value] of Object.entries({ chainId, confirmations }))
    if (!Number.isSafeInteger(value) || value < 1) throw invalid(name, 'a whole number above 0');
  if (!Number.isFinite(blockTime) || blockTime <= 0) throw invalid('blockTime', 'above 0 seconds');
  if (typeof maxTipAge !== 'number' || !(maxTipAge > 0))
    throw invalid('maxTipAge', 'above 0 seconds');
  if (typeof symbol !== 'string' || !/^[\w.-]{1,12}$/.test(symbol))
    throw invalid('symbol', '1 to 12 letters or digits');
  return { chainId, url, symbol, confirmations, blockTime, maxTipAge, mainnet };
}

function urlOf(text: unknown): URL {
  try {
    const url = new URL(text as string);
    decodeURIComponent(url.username + url.password);
    if (['http:', 'https:'].includes(url.protocol)) return url;
  } catch {
    // The parser's own error would repeat the password.
  }
  throw invalid('url', 'an http or https address, with any user and password percent-encoded');
}

export function withoutPassword(url: URL): string {
  return url.origin + url.pathname + url.search;
}

function invalid(name: string, expected: string): QuorateError {
  return new QuorateError('invalid-argument', `${name} must be ${expected}.`);
}

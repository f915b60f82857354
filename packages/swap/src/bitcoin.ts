// Bitcoin and Litecoin, for `Swaps.open({ chains })`.

export type { Backend } from './chains/bitcoin/backend.js';
export { bitcoin, litecoin, type ChainOptions } from './chains/bitcoin/chain.js';
export { esplora } from './chains/bitcoin/esplora.js';
export type { BitcoinNetwork, LitecoinNetwork } from './chains/bitcoin/networks.js';
export { nodeRpc } from './chains/bitcoin/node.js';
export type { CookieFile, Credentials } from './chains/bitcoin/node-rpc.js';

// Swaps of coins and ERC-20 tokens on Ethereum and other EVM chains.

export { evm } from './chains/evm/chain.js';
export { fundWith } from './chains/evm/fund.js';
export type { EvmOptions, Provider } from './chains/evm/options.js';

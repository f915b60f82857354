// Swaps of the native coin of Ethereum and other EVM chains.

export { evm } from './chains/evm/chain.js';
export type { EvmOptions } from './chains/evm/options.js';

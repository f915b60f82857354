// Swaps of the native coin of Ethereum and other EVM chains.

export { evm } from './evm/chain.js';
export type { EvmOptions } from './evm/options.js';

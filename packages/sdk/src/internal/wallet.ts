// What the swap package needs of a wallet.
// No public API: any release may change or remove any of this.

export { unwrapKey } from '../vault/vault.js';
export { ephemeralWallet } from '../wallet/ephemeral.js';
export { swapRecordsOf, type SwapRecords, type SwapStore } from '../wallet/swaps.js';

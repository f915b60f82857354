import { invalid } from '../runtime/errors.js';
import { checkedStore, type WalletStore } from '../vault/store.js';

/** Where a store keeps the passkey's record. */
export function slotOf({ passkey }: WalletStore): WalletStore {
  if (passkey) return checkedStore(passkey);
  throw invalid(
    'The store has no place for a passkey. Use indexedDbStore(), or give yours a second store as its passkey property.',
  );
}

// The part of a wallet that passkeys work on.

import type { Vault } from '../vault/vault.js';

export interface KeyAccess {
  vault: Vault;
  /** As the vault's, and it tells running swaps of the new key. */
  changeSalt: Vault['changeSalt'];
}

export const keyAccess: WeakMap<object, KeyAccess> = /* @__PURE__ */ new WeakMap();

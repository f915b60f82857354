import { toHex } from '@quorate/sdk/internal/runtime';

import type { Store } from '../store/store.js';
import { toCard, type IssuerCard } from '../types/card.js';
import { issuerModule } from '../wasm.js';

/** What the node's keys follow from: its seed, and its secret of the newest epoch if it has that. */
export interface Secrets {
  seed: Uint8Array;
  share: Uint8Array | undefined;
}

/** Lends out the node's secrets for an epoch, and wipes them afterwards. */
export async function withSecrets<T>(
  store: Store,
  digest: string | undefined,
  work: (secrets: Secrets) => Promise<T>,
): Promise<T> {
  const seed = await store.identitySeed();
  let share: Uint8Array | undefined;
  try {
    share = digest === undefined ? undefined : await store.share(digest);
    return await work({ seed, share });
  } finally {
    seed.fill(0);
    share?.fill(0);
  }
}

export async function publicIdentity({ seed, share }: Secrets): Promise<string> {
  const instance = await issuerModule.shared();
  const handle = instance.call('identityOpen', seed, share);
  try {
    return toHex(instance.call('identityPublic', handle));
  } finally {
    instance.call('release', handle);
  }
}

/** The card of the node that a store belongs to, as it is now. */
export async function cardOf(
  store: Store,
  addresses: Parameters<typeof toCard>[0],
): Promise<IssuerCard> {
  const { head } = await store.summary();
  return toCard(addresses, await withSecrets(store, head?.digest, publicIdentity));
}

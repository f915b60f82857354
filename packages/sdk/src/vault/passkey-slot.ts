import type { WalletStore } from './store.js';

/** In a passkey's record: after the version, the vault's identifier and the salt, and before the passkey's id. */
const WRAPPED_KEY = [33, 125] as const;

/** The old key opens earlier backups, so it must not stay behind. What is left still reads as stale. */
export async function erasePasskeyKey({ passkey }: WalletStore): Promise<void> {
  const record = await passkey?.read();
  if (record?.length)
    await passkey?.replace(record, Uint8Array.from(record).fill(0, ...WRAPPED_KEY));
}

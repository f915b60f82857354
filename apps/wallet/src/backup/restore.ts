import type { Imported, Wallet } from '@quorate/sdk';

import { extendRecord } from './record.js';

export interface Backup {
  bytes: Uint8Array;
  passphrase: string;
}

/** Adds what the wallet lacks, and takes nothing away. */
export async function addBackup(wallet: Wallet, { bytes, passphrase }: Backup): Promise<Imported> {
  const imported = await wallet.import(bytes, { passphrase });
  await extendRecord(wallet, imported.credentials);
  return imported;
}

/** What a restore has changed, as a sentence. */
export function describeImport({ credentials, swaps, secret }: Imported): string {
  const counts = { card: credentials.length, swap: swaps };
  const added = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([thing, count]) => `${count} ${thing}${count > 1 ? 's' : ''}`)
    .join(' and ');
  if (added) return `Restored ${added}.`;
  return secret
    ? 'Restored your wallet’s secret. The backup holds no cards.'
    : 'Your wallet already has all that this backup holds.';
}

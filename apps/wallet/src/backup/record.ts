// What a backup holds of the wallet, as far as this browser knows.

import type { Credential, Wallet } from '@quorate/sdk';
import { hex } from '@scure/base';
import { useEffect, useState } from 'preact/hooks';

const KEY = 'quorate-backed-up';
/** The browser tells only the other tabs of a write to localStorage. */
const WRITTEN = 'quorate-backup-recorded';

/** A backup holds the wallet's secret and these cards, and no others. */
export async function recordBackup(wallet: Wallet, cards: readonly Credential[]): Promise<void> {
  write([wallet.id, ...(await marksOf(cards))]);
}

/** Another backup holds these too. */
export async function extendRecord(wallet: Wallet, cards: readonly Credential[]): Promise<void> {
  const added = await marksOf(cards);
  write([wallet.id, ...(marksFor(wallet) ?? []), ...added]);
}

/** For when the backups need a passphrase that the user has given up. */
export function forgetBackups(): void {
  write([]);
}

/** Whether a backup holds the wallet's secret and all these cards. */
export async function isBackedUp(wallet: Wallet, cards: readonly Credential[]): Promise<boolean> {
  const needed = await marksOf(cards);
  const held = marksFor(wallet);
  return !!held && needed.every((mark) => held.includes(mark));
}

/** The same once it is known. It follows every tab. */
export function useBackedUp(wallet: Wallet, cards: readonly Credential[]): boolean | undefined {
  const [known, setKnown] = useState<boolean>();
  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    const check = async (): Promise<void> => {
      const found = await isBackedUp(wallet, cards);
      if (!signal.aborted) setKnown(found);
    };
    for (const name of ['storage', WRITTEN]) addEventListener(name, () => void check(), { signal });
    void check();
    return () => ended.abort();
  }, [wallet, cards.map(stampOf).join()]);
  return known;
}

/** A renewed card may keep its id. */
function stampOf({ id, expires }: Credential): string {
  return `${id} ${expires.getTime()}`;
}

/** Hashed, since localStorage is not encrypted. */
function marksOf(cards: readonly Credential[]): Promise<string[]> {
  const digests = cards.map(async (card) => {
    const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(stampOf(card)));
    return hex.encode(new Uint8Array(digest, 0, 12));
  });
  return Promise.all(digests);
}

/** Nothing if the record is of an earlier wallet in this browser. */
function marksFor(wallet: Wallet): string[] | undefined {
  const [id, ...marks] = localStorage.getItem(KEY)?.split(',') ?? [];
  return id === wallet.id ? marks : undefined;
}

function write(entries: readonly string[]): void {
  localStorage.setItem(KEY, [...new Set(entries)].join());
  dispatchEvent(new Event(WRITTEN));
}

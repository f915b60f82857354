// The test account that last got a card in this wallet. A card does not name its account.

import type { Wallet } from '@quorate/sdk';

import type { Site } from '../shared/site.js';

const KEY = 'quorate-demo-account';

export function rememberAccount(site: Site, wallet: Wallet, sub: string): void {
  localStorage.setItem(KEY, [site.committee, wallet.id, sub].join());
}

/** Nothing if it is of an earlier run, or of an earlier wallet in this browser. */
export function lastAccount(site: Site, wallet: Wallet): string | undefined {
  const [committee, id, sub] = localStorage.getItem(KEY)?.split(',') ?? [];
  return committee === site.committee && id === wallet.id ? sub : undefined;
}

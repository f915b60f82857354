import type { Wallet } from '@quorate/sdk';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { ephemeralWallet } from '@quorate/sdk/internal/wallet';

import { forTests } from '../../engine/environment.js';
import type { Coins } from '../../protocol/offer.js';
import type { ChainHost } from './chain.js';
import { newAddress } from './entry.js';

/** One person on a test network, with what `Swaps.open`, `offer` and `accept` ask of them. */
export interface TestUser {
  /** It is in memory and has no passphrase, and `Swaps.open` refuses it with any real chain. */
  readonly wallet: Wallet;
  /** By chain id. */
  readonly addresses: Record<string, string>;
  /** Pays from the user's balance, with a fee. It throws if that is too low, or the token is paused. */
  readonly fund: (payment: Coins & { address: string }) => void;
  /** Gives the user coins or tokens, at once. */
  credit(coins: Coins): void;
  /** What the blocks hold for the user. */
  balance(asset: Pick<Coins, 'chain' | 'token'>): bigint;
}

export async function newUser(hosts: ReadonlyMap<string, ChainHost>): Promise<TestUser> {
  const [wallet, own] = [await ephemeralWallet(), newAddress()];
  forTests.wallets.add(wallet);
  const hostOf = (id: string): ChainHost => {
    const host = hosts.get(id);
    if (host) return host;
    throw new QuorateError('unknown-chain', `The test network has no chain ${id}.`);
  };
  return {
    wallet,
    get addresses() {
      return Object.fromEntries([...hosts.keys()].map((id) => [id, own]));
    },
    fund({ chain, address, amount, token }) {
      const host = hostOf(chain);
      host.ledger.submit(host.payment(own, address, amount, token));
    },
    credit({ chain, amount, token }) {
      const host = hostOf(chain);
      host.ledger.credit(host.payment(undefined, own, amount, token));
    },
    balance: ({ chain, token }) => hostOf(chain).chain.balance(own, token),
  };
}

// Finds the user's coins on the chains.

import type { Asset } from '@quorate/swap';
import { useEffect, useState } from 'preact/hooks';

import { total } from './account.js';
import { isSameAsset } from './demo.js';
import { runningSwaps, type Services } from './engine.js';
import { destinationsOf } from './payments.js';

const REFRESH_MS = 1000;

export interface Balance {
  available: bigint;
  /** In escrows that the user has funded, unless the engine has not read one of them yet. */
  locked: bigint | undefined;
  /** In the swaps' own accounts: fee deposits, and coins on their way into or out of an escrow. */
  inTransit: bigint;
}

/** Kept up to date. A failed reading leaves no old figures standing. */
export function useBalances(services: Services): { balances?: Balance[]; hasFailed?: true } {
  const [reading, setReading] = useState<ReturnType<typeof useBalances>>({});
  useEffect(() => {
    let isMounted = true;
    const follow = async (): Promise<void> => {
      while (isMounted) {
        await Promise.all(services.demo.assets.map((asset) => read(services, asset))).then(
          (balances) => setReading({ balances }),
          () => setReading({ hasFailed: true }),
        );
        await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      }
    };
    void follow();
    return () => void (isMounted = false);
  }, [services]);
  return reading;
}

async function read(services: Services, asset: Asset): Promise<Balance> {
  const { account } = services;
  const open = runningSwaps(services);
  const addresses = open
    .flatMap(({ id }) => destinationsOf(id))
    .filter((each) => isSameAsset(each, asset))
    .map(({ address }) => address);
  const [available, ...inTransit] = await Promise.all([
    account.balance(asset),
    ...addresses.map((address) => account.balance(asset, address)),
  ]);
  const escrows = open
    .flatMap(({ status }) => status.legs.map(({ give }) => give))
    .filter((give) => isSameAsset(give, asset));
  const held = escrows.filter(({ state }) => state === 'confirming' || state === 'funded');
  return {
    available,
    locked: escrows.some(({ state }) => state === 'unknown') ? undefined : total(held, asset),
    inTransit: inTransit.reduce((sum, amount) => sum + amount, 0n),
  };
}

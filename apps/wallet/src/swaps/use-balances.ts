// Finds the user's coins on the chains.

import { useEffect, useState } from 'preact/hooks';

import { total } from './account.js';
import type { LocalChain } from './demo.js';
import { runningSwaps, type Services } from './engine.js';
import { destinationsOf } from './payments.js';

const REFRESH_MS = 1000;

export interface Balance {
  chain: LocalChain;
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
        await Promise.all(services.demo.chains.map((chain) => read(services, chain))).then(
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

async function read(services: Services, chain: LocalChain): Promise<Balance> {
  const { account } = services;
  const open = runningSwaps(services);
  const addresses = open
    .flatMap(({ id }) => destinationsOf(id))
    .filter((each) => each.chain === chain.id)
    .map(({ address }) => address);
  const [available, ...inTransit] = await Promise.all([
    account.balance(chain.id),
    ...addresses.map((address) => account.balance(chain.id, address)),
  ]);
  const escrows = open
    .flatMap(({ status }) => status.legs.map(({ give }) => give))
    .filter((give) => give.chain === chain.id);
  const held = escrows.filter(({ state }) => state === 'confirming' || state === 'funded');
  return {
    chain,
    available,
    locked: escrows.some(({ state }) => state === 'unknown') ? undefined : total(held, chain.id),
    inTransit: inTransit.reduce((sum, amount) => sum + amount, 0n),
  };
}

// Pays what a swap asks for, and remembers where the coins went, so that the balances can follow them.

import type { Payment, Swap, SwapStatus } from '@quorate/swap';

import type { Account } from './account.js';

/** After this long, a payment that the engine still asks for is offered again. */
const PATIENCE_MS = 15_000;

export type Destination = Pick<Payment, 'chain' | 'address' | 'purpose'>;

const keyOf = (swapId: string): string => `quorate-demo-paid-${swapId}`;
const isSame = (a: Destination, b: Destination): boolean =>
  a.chain === b.chain && a.address === b.address;

/** The swap's own accounts that this browser has paid into. */
export function destinationsOf(swapId: string): Destination[] {
  return JSON.parse(localStorage.getItem(keyOf(swapId)) ?? '[]') as Destination[];
}

export function forgetDestinations(swapId: string): void {
  localStorage.removeItem(keyOf(swapId));
}

/** Resolves once the engine has seen the payments, so that a second press cannot repeat them. */
export async function payAll(account: Account, swap: Swap, payments: Payment[]): Promise<void> {
  await account.expectMoreThan(payments);
  const isDue = (payment: Payment, { next }: SwapStatus): boolean =>
    next.payments.some((due) => isSame(due, payment));
  for (const payment of payments) {
    if (!isDue(payment, swap.status)) continue;
    remember(swap.id, payment);
    await account.pay(payment);
  }
  await Promise.race([
    swap.until((status) => !payments.some((payment) => isDue(payment, status))),
    new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)),
  ]);
}

function remember(swapId: string, { chain, address, purpose }: Payment): void {
  const destination = { chain, address, purpose };
  const known = destinationsOf(swapId);
  if (!known.some((each) => isSame(each, destination)))
    localStorage.setItem(keyOf(swapId), JSON.stringify([...known, destination]));
}

// Pays what a swap asks for, and remembers where the coins went, so that the balances can follow them.

import type { Payment, Swap, SwapStatus } from '@quorate/swap';

import type { Account } from './account.js';
import { isSameAsset } from './demo.js';

/** How long the button waits for the engine to see a payment. */
const PATIENCE_MS = 15_000;

export interface Destination extends Pick<Payment, 'chain' | 'token' | 'address' | 'purpose'> {
  /** The last amount that the chain has accepted for it. */
  sent?: string;
}

const keyOf = (swapId: string): string => `quorate-demo-paid-${swapId}`;
const isSame = (a: Destination, b: Destination): boolean =>
  isSameAsset(a, b) && a.address === b.address;

/** The swap's own accounts that this browser has paid into. */
export function destinationsOf(swapId: string): Destination[] {
  return JSON.parse(localStorage.getItem(keyOf(swapId)) ?? '[]') as Destination[];
}

export function forgetDestinations(swapId: string): void {
  localStorage.removeItem(keyOf(swapId));
}

/** Resolves once the engine has seen the payments. If it is slow to, a second press repeats none. */
export async function payAll(account: Account, swap: Swap, payments: Payment[]): Promise<void> {
  const isUnsent = (payment: Payment): boolean =>
    !destinationsOf(swap.id).some(
      (each) => isSame(each, payment) && each.sent === String(payment.amount),
    );
  await account.expectEnoughFor(payments.filter(isUnsent));
  const isDue = (payment: Payment, { next }: SwapStatus): boolean =>
    next.payments.some((due) => isSame(due, payment));
  for (const payment of payments) {
    if (!isDue(payment, swap.status) || !isUnsent(payment)) continue;
    remember(swap.id, payment);
    await account.pay(payment);
    remember(swap.id, payment, String(payment.amount));
  }
  const signal = AbortSignal.timeout(PATIENCE_MS);
  await swap
    .until((status) => !payments.some((payment) => isDue(payment, status)), { signal })
    .catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
}

function remember(swapId: string, payment: Payment, sent?: string): void {
  const known = destinationsOf(swapId);
  const { chain, token, address, purpose } = known.find((each) => isSame(each, payment)) ?? payment;
  const others = known.filter((each) => !isSame(each, payment));
  localStorage.setItem(
    keyOf(swapId),
    JSON.stringify([...others, { chain, token, address, purpose, sent }]),
  );
}

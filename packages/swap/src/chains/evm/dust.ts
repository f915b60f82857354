// Which balances are not worth a sweep. Keys are forgotten on the strength of this answer, so it
// goes by the usual price of gas, and a spike changes nothing.

import type { Address } from 'viem';

import { most } from '../bigint.js';
import type { Contract } from './contract.js';
import { costOf, type FeeEstimator, type Quote } from './fees.js';

/** Dust is at most this many times what a sweep costs. */
const DUST_IN_FEES = 3n;
/** Nor is a tenth of the swap's amount ever dust, however long a spike lasts. */
const SHARE_OF_AMOUNT = 10n;

export interface Balance {
  address: Address;
  balance: bigint;
  /** That of the swap, unless it is of a token. */
  amount: bigint | undefined;
}

export function swappedCoins({ token, amount }: Contract): bigint | undefined {
  return token ? undefined : amount;
}

export class Dust {
  /** The gas of sweeps that were not worth it because of their payee, whom `holdsCoins` does not know. */
  readonly #declined = new Map<Address, bigint>();

  constructor(private readonly fees: FeeEstimator) {}

  /** Tells of many accounts whether no sweep would be made, and asks for prices at most once. */
  checker(): (held: Balance) => Promise<boolean> {
    const quote = this.#lazyQuote();
    return (held) => isDust(held, this.#declined.get(held.address) ?? 0n, quote);
  }

  /** Gives the gas of a sweep if it is worth making. `estimate` is not called for plain dust. */
  async gasIfWorth(held: Balance, estimate: () => Promise<bigint>): Promise<bigint | undefined> {
    const quote = this.#lazyQuote();
    if (await isDust(held, 0n, quote)) return undefined;
    const gas = await estimate();
    if (await isDust(held, gas, quote)) return void this.#declined.set(held.address, gas);
    this.#declined.delete(held.address);
    return gas;
  }

  #lazyQuote(): () => Promise<Quote> {
    let quote: Promise<Quote> | undefined;
    return () => (quote ??= this.fees.usualQuote('sweep'));
  }
}

async function isDust(
  { balance, amount }: Balance,
  payeeGas: bigint,
  usualQuote: () => Promise<Quote>,
): Promise<boolean> {
  if (balance === 0n) return true;
  if (amount !== undefined && SHARE_OF_AMOUNT * balance >= amount) return false;
  const quote = await usualQuote();
  return balance <= DUST_IN_FEES * costOf({ ...quote, gas: most(quote.gas, payeeGas) });
}

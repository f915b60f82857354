// Keeps fee estimates at hand, and says when a fee rests on a guess.

import type { Client, Fees } from './backend.js';

/** For so many milliseconds estimates serve, if no tip is read. */
const LIFE = 30_000;

export interface Quote {
  fees: Fees;
  /** Why these are not the present estimates. */
  doubt: string | undefined;
  /** Whether a swap may begin, or give its secret away, on these. */
  isEnough: boolean;
}

export class FeeEstimator {
  #quote: { quote: Promise<Quote>; at: number } | undefined;
  #lastKnown: Fees['estimates'] = [];

  constructor(
    private readonly client: Client,
    private readonly network: string,
  ) {}

  expire(): void {
    this.#quote = undefined;
  }

  /** A batch asks once. It never rejects, since a payout must not wait for estimates. */
  quote(): Promise<Quote> {
    if (!this.#quote || performance.now() > this.#quote.at + LIFE)
      this.#quote = { quote: this.#ask(), at: performance.now() };
    return this.#quote.quote;
  }

  async #ask(): Promise<Quote> {
    let fees: Fees;
    try {
      fees = await this.client.fees();
    } catch (error) {
      const doubt = (error as Error).message;
      return { fees: { estimates: this.#lastKnown, minimum: 0 }, doubt, isEnough: false };
    }
    if (fees.estimates.length > 0) this.#lastKnown = fees.estimates;
    if (fees.estimates.length > 0 || this.network === 'regtest')
      return { fees, doubt: undefined, isEnough: true };
    return {
      fees: { ...fees, estimates: this.#lastKnown },
      doubt:
        'The back end has no fee estimates. A node has them once it has relayed transactions for some blocks.',
      // A test network may be too quiet ever to have any, and its coins are worth nothing.
      isEnough: this.network !== 'mainnet',
    };
  }
}

// What each party's part in an escrow costs, and what it deposits for that. We ask for much more gas
// than we insist on, so that fees can move without a second request. What is left comes back.

import type { Address } from 'viem';

import type { Costs } from '../driver.js';
import { costOf, type FeeEstimator } from './fees.js';
import type { Step } from './gas.js';

/** In multiples of the step's present cost. The lock's reserve is for all of the funder's later steps too. */
export const RESERVES = {
  lock: { asked: 5n, enough: 1n },
  advance: { asked: 10n, enough: 1n },
  claim: { asked: 10n, enough: 2n },
  refund: { asked: 10n, enough: 1n },
  sweep: { asked: 3n, enough: 1n },
};

/** The prices of one escrow's steps, as they are now. */
export class PriceList {
  constructor(
    private readonly fees: FeeEstimator,
    private readonly token: Address | undefined,
    private readonly tokenGas: () => Promise<bigint>,
  ) {}

  /** A token's lock includes its approval, unless that is done. */
  async of(step: Step, { isApproved = false } = {}): Promise<bigint> {
    if (!this.token && step === 'token') return 0n;
    const callsToken = this.token && (step === 'lock' || step === 'token');
    const cost = costOf(await this.fees.quote(step, callsToken ? await this.tokenGas() : 0n));
    return step === 'lock' && !isApproved ? cost + (await this.of('token')) : cost;
  }

  /** What is asked for, to cover a step of that cost. A claimer withdraws its token afterwards. */
  async deposit(step: keyof typeof RESERVES, cost: bigint): Promise<bigint> {
    const later = step === 'claim' ? RESERVES.sweep.asked * (await this.of('token')) : 0n;
    return roundedUp(RESERVES[step].asked * cost + later);
  }

  async costs(hasAdvance: boolean): Promise<Costs> {
    const steps = ['lock', 'claim', 'refund', 'sweep', 'token'] as const;
    const prices = await Promise.all(steps.map((step) => this.of(step)));
    const [lock = 0n, claim = 0n, refund = 0n, sweep = 0n, token = 0n] = prices;
    const advance = hasAdvance ? await this.of('advance') : 0n;
    return {
      // A plain payment costs what a sweep does.
      funder: {
        fee: lock + advance + sweep,
        deposit: await this.deposit('lock', lock),
        sending: sweep + token,
      },
      claimer: {
        fee: claim + token + sweep,
        deposit: await this.deposit('claim', claim),
        sending: sweep,
      },
      refund: refund + token,
    };
  }
}

/** To two digits, so that the sum on the user's screen does not change with every block. */
function roundedUp(wei: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, wei.toString().length - 2));
  return ((wei + unit - 1n) / unit) * unit;
}

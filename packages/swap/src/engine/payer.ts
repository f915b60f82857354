// Calls the user's `fund`, and remembers for this process what became of each call.

import type { QuorateError } from '@quorate/sdk/internal/runtime';

import { failure } from '../common/errors.js';
import type { Side } from '../protocol/state.js';
import type { Payment } from '../chains/payment.js';
import type { DuePayment } from './model/decision.js';

/** Milliseconds that a payment may take to show, once the user's wallet says that it is sent. */
const TIME_IN_FLIGHT = 600_000;
/** The code of EIP-1193. */
const USER_REJECTED = 4001;

interface Call {
  leg: number;
  side: Side;
  state: Payment['state'];
  /** Until when it is taken to be on its way. */
  until: number;
  fault?: QuorateError;
}

export class Payer {
  /** Set for a pass in which the user wants `fund` to be called again. */
  isRetrying = false;
  readonly #calls = new Map<string, Call>();

  constructor(
    private readonly fund: ((payment: Payment) => unknown) | undefined,
    private readonly onSettled: () => void,
    private readonly now: () => number,
  ) {}

  pay(leg: number, payments: readonly DuePayment[]): void {
    for (const due of payments)
      if (due.isNew || (this.isRetrying && this.canRetry(leg, due))) void this.#call(leg, due);
  }

  canRetry(leg: number, due: DuePayment): boolean {
    const { state } = this.describe(leg, due);
    return this.fund !== undefined && state !== 'asking' && state !== 'sent';
  }

  describe(leg: number, due: DuePayment): Payment {
    const call = this.#callFor(leg, due);
    const isUnknown = call
      ? call.state === 'sent' && this.now() >= call.until
      : due.wasAsked && this.fund;
    return { ...due.payment, state: isUnknown ? 'unknown' : (call?.state ?? 'due') };
  }

  /** For a pass that met no fault: what was sent and is no longer due has arrived, and a later demand is a new one. */
  noteArrivals(leg: number, payments: readonly DuePayment[]): void {
    const due = payments.map((each) => this.#callFor(leg, each));
    for (const call of this.#calls.values())
      if (call.leg === leg && call.state === 'sent' && !due.includes(call)) call.state = 'due';
  }

  faults(leg: number, payments: readonly DuePayment[]): QuorateError[] {
    return payments.flatMap((due) => this.#callFor(leg, due)?.fault ?? []);
  }

  /** The sides of this leg to which a payment may be on its way. */
  inFlight(leg: number): Side[] {
    const calls = [...this.#calls.values()];
    return calls
      .filter((call) => call.leg === leg && this.now() < call.until)
      .map(({ side }) => side);
  }

  #callFor(leg: number, { occasion }: DuePayment): Call | undefined {
    return this.#calls.get(`${leg} ${occasion}`);
  }

  /** Not awaited: a wallet may wait for its user, and the deadlines do not. */
  async #call(leg: number, { payment, side, occasion }: DuePayment): Promise<void> {
    if (!this.fund) return;
    const call: Call = { leg, side, state: 'asking', until: Infinity };
    this.#calls.set(`${leg} ${occasion}`, call);
    try {
      const result = await this.fund({ ...payment, state: call.state });
      call.state = result === false ? 'dismissed' : 'sent';
    } catch (cause) {
      call.state = isDismissal(cause) ? 'dismissed' : 'failed';
      const message = `The funding callback failed (${reasonOf(cause)}). Check that it has not paid, and then try again or pay by hand.`;
      if (call.state === 'failed') call.fault = failure(message, cause);
    }
    call.until = call.state === 'sent' ? this.now() + TIME_IN_FLIGHT : 0;
    this.onSettled();
  }
}

/** Libraries wrap a wallet's error in one or two of their own. */
function isDismissal(error: unknown, depth = 4): boolean {
  const { code, cause } = Object(error) as { code?: unknown; cause?: unknown };
  return code === USER_REJECTED || (depth > 0 && isDismissal(cause, depth - 1));
}

/** Wallets reject with plain objects too. */
function reasonOf(error: unknown): string {
  const { message } = Object(error) as { message?: unknown };
  return typeof message === 'string' ? message : String(error);
}

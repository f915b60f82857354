import type { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Deposit, PaidStep, RequiredPayment, Transaction } from '../../chains/driver.js';
import type { Payment } from '../../chains/payment.js';
import type { Revealed, Round, Side, SwapState } from '../../protocol/state.js';
import type { Observation } from './observation.js';

/** What a decision needs and cannot make itself: a signature, a check of one, or a fee quote. */
export type Intent =
  | { kind: 'required-payment'; leg: number; side: Side; step: PaidStep }
  | { kind: 'new-round'; number: number; legs: number[] }
  | { kind: 'check-round'; leg: number; round: Round }
  | { kind: 'verify'; leg: number; deposit: Deposit; preSignature: string }
  | { kind: 'pre-sign'; deposits: { leg: number; deposit: Deposit }[] }
  | { kind: 'transaction'; leg: number; side: Side; purpose: Purpose; secondsLeft: number }
  | { kind: 'first-claims'; revealed: Revealed; claims: FirstClaim[] };

/** A `Transfer` without its keys and signatures. */
export type Purpose =
  | { kind: 'lock' }
  | { kind: 'advance' }
  | { kind: 'sweep' }
  | { kind: 'refund'; deposit: Deposit }
  | { kind: 'claim'; deposit: Deposit; revealed: Revealed };

export interface FirstClaim {
  leg: number;
  deposit: Deposit;
  secondsLeft: number;
}

/** What preparing each kind of intent gives. Lists are in the order of the intent's. */
export interface Results {
  'required-payment': RequiredPayment | 'pending' | undefined;
  'new-round': { witness: string; statement: string; bindings: Round['bindings'][] };
  'check-round': boolean;
  verify: boolean;
  'pre-sign': string[];
  transaction: Transaction | undefined;
  'first-claims': Transaction[];
}

export type Prepared = { result: Results[Intent['kind']] } | { problem: QuorateError };

export interface DuePayment {
  payment: Omit<Payment, 'state'>;
  side: Side;
  /** Its name in `leg.asked`. */
  occasion: string;
  wasAsked: boolean;
  /** Whether `fund` is called for it now. */
  isNew: boolean;
}

export interface Broadcast {
  side: Side;
  kind: Purpose['kind'];
  transaction: Transaction;
}

/** What is to be done for one leg once the state is stored. */
export interface Actions {
  payments: DuePayment[];
  broadcasts: Broadcast[];
  problems: QuorateError[];
  /** `leg.dropped` as it was decided. */
  dropped?: string | undefined;
}

export interface Decision {
  /** By name. While there are any, the rest is a draft, and must be decided again with their results. */
  intents: ReadonlyMap<string, Intent>;
  observation: Observation;
  state: SwapState;
  actions: readonly Actions[];
  /** Whether y was stored or on a chain before this decision. */
  hadWitness: boolean;
}

/** Its key in `leg.transactions`. */
export function transactionName(side: Side, purpose: Purpose): string {
  return [purpose.kind, 'deposit' in purpose ? purpose.deposit.id : side].join(' ');
}

// What a test chain's driver reads of an escrow, and what it asks the user to pay.
//
// The user pays straight into the escrow. A coin pays the fee of its own payout, as on Bitcoin. A
// token's fees come from the swap's accounts, as on an EVM chain, and what is left is swept back.

import { fromHex } from '@quorate/sdk/internal/runtime';

import type { BalanceQuery, Costs, Deposit, Escrow, EscrowPlan } from '../../chains/driver.js';
import type { PaidStep, RequiredPayment, Spend } from '../../chains/driver.js';
import { addressOf, scriptOf, type Pay } from './entry.js';
import type { Ledger } from './ledger.js';
import type { Placed } from './state.js';

/** An account is given so many fees: for its steps, its sweep and a rise. */
const RESERVE = 4n;

export function depositsOf(ledger: Ledger, escrow: Escrow): Deposit[] {
  const { pending, paused } = ledger;
  const spendOf = (placed: Placed): Spend => {
    const [{ entry }, depth] = [placed, ledger.depthOf(placed)];
    const fee = depth === 0 && { fee: BigInt(entry.fee) };
    if (entry.kind !== 'claim') return { kind: 'refund', depth, signature: undefined, ...fee };
    return { kind: 'claim', depth, signature: fromHex(entry.signature), ...fee };
  };
  return pending.paymentsTo(addressOf(scriptOf(escrow)), escrow.token).map((placed) => {
    const { id } = placed.entry;
    const [spend, advance] = [pending.find(`spend ${id}`), pending.find(`advance ${id}`)];
    return {
      id,
      transaction: id,
      amount: BigInt((placed.entry as Pay).amount),
      depth: ledger.depthOf(placed),
      spend: spend && spendOf(spend),
      advanceDepth: advance && ledger.depthOf(advance),
      frozen: paused.has(escrow.token ?? '') && !ledger.confirmed.find(`spend ${id}`),
    };
  });
}

export function holdsCoins(ledger: Ledger, { escrow, holder, except }: BalanceQuery): boolean {
  const account = addressOf(scriptOf(escrow)[holder === 'funder' ? 'account' : 'claimer']);
  const isRefundable = ({ id, spend }: Deposit): boolean => id !== except && !spend?.depth;
  return (
    [ledger.confirmed, ledger.pending].some((state) => state.balance(account) > ledger.fee) ||
    (holder === 'funder' && depositsOf(ledger, escrow).some(isRefundable))
  );
}

export function costsOf(fee: bigint, { token, hasAdvance }: EscrowPlan): Costs {
  const deposit = RESERVE * fee;
  if (token)
    return {
      funder: { fee: hasAdvance ? 2n * fee : fee, deposit, sending: 2n * fee },
      claimer: { fee: 2n * fee, deposit, sending: fee },
      refund: fee,
    };
  return {
    funder: { fee: 0n, deposit: 0n, sending: fee },
    claimer: hasAdvance
      ? { fee: 3n * fee, deposit, sending: 0n }
      : { fee, deposit: 0n, sending: 0n },
    refund: fee,
  };
}

export function requiredPayment(
  ledger: Ledger,
  escrow: Escrow,
  step: PaidStep,
  deposits: readonly Deposit[],
): RequiredPayment | 'pending' | undefined {
  const { amount, token, advance = 0n } = escrow;
  const script = scriptOf(escrow);
  const gas = (key: string, kept: bigint): RequiredPayment | 'pending' | undefined => {
    const address = addressOf(key);
    const [confirmed, balance] = [
      ledger.confirmed.balance(address),
      ledger.pending.balance(address),
    ];
    if (!token || confirmed >= kept + ledger.fee) return undefined;
    if (balance >= kept + ledger.fee) return step === 'claim' ? 'pending' : undefined;
    return payment('gas', address, kept + RESERVE * ledger.fee - balance);
  };
  if (step === 'lock') {
    if (deposits.some((deposit) => deposit.amount === amount)) return undefined;
    return gas(script.account, advance) ?? payment('escrow', addressOf(script), amount, token);
  }
  const isOpen = deposits.some(({ spend }) => !spend?.depth);
  if (step === 'advance' && isOpen) return gas(script.account, advance);
  if (step === 'refund' && isOpen) return gas(script.account, 0n);
  if (step !== 'claim' || (deposits.length > 0 && !isOpen)) return undefined;
  if (deposits.some(({ advanceDepth }) => advanceDepth)) return gas(script.claimer, 0n);
  return advance >= ledger.fee ? undefined : gas(script.claimer, 0n);
}

function payment(
  purpose: RequiredPayment['purpose'],
  address: string,
  amount: bigint,
  token?: string,
): RequiredPayment {
  const uri = `test:${address}?units=${amount}${token ? `&token=${token}` : ''}`;
  return { purpose, address, amount, ...(token && { token }), uri };
}

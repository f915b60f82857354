// What the user must pay into the swap's accounts. We ask for much more gas than we insist on, so
// that fees can move without a second request. What is left comes back with the sweep.

import type { Address } from 'viem';

import { most } from '../bigint.js';
import type { Deposit, PaidStep, RequiredPayment } from '../driver.js';
import type { Contract } from './contract.js';
import { costOf, type FeeEstimator } from './fees.js';
import type { Node } from './node.js';

/** In multiples of the step's present cost. The lock's reserve is the refund's as well. */
const RESERVES = {
  lock: { asked: 5n, enough: 1n },
  claim: { asked: 10n, enough: 2n },
  refund: { asked: 10n, enough: 1n },
};

export async function requiredPayment(
  { node, fees }: { node: Node; fees: FeeEstimator },
  contract: Contract,
  step: PaidStep,
  [deposit]: readonly Deposit[],
): Promise<RequiredPayment | 'pending' | undefined> {
  const isLock = step === 'lock';
  if (isLock ? deposit : deposit?.spend?.depth) return undefined;
  if (step === 'refund' && !deposit) return undefined;
  const address = step === 'claim' ? contract.claimer : contract.funder;
  const [{ confirmed, balance }, cost] = await Promise.all([
    fundsOf(node, address),
    fees.quote(step).then(costOf),
  ]);
  const principal = isLock ? contract.amount : 0n;
  const needed = principal + RESERVES[step].enough * cost;
  // A payment that is not mined can still be taken back, and y is revealed on the strength of this one.
  if (balance >= needed) return step === 'claim' && confirmed < needed ? 'pending' : undefined;
  // Read after the balance, which a lock that was mined a moment ago has emptied.
  if (isLock && (await node.nonce(address)) > 0) return undefined;
  const amount = principal + feeDeposit(step, cost) - balance;
  return { purpose: isLock ? 'escrow' : 'gas', address, amount };
}

export function feeDeposit(step: PaidStep, cost: bigint): bigint {
  return roundedUp(RESERVES[step].asked * cost);
}

/** `balance` is with payments on their way in, where the node shows them, but not less ours on their way out. */
async function fundsOf(
  node: Node,
  address: Address,
): Promise<{ confirmed: bigint; balance: bigint }> {
  const pending = await node.balance(address, 'pending').catch(() => 0n);
  const confirmed = await node.balance(address);
  return { confirmed, balance: most(pending, confirmed) };
}

/** To two digits, so that the sum on the user's screen does not change with every block. */
function roundedUp(wei: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, wei.toString().length - 2));
  return ((wei + unit - 1n) / unit) * unit;
}

// Turns what a back end has seen of an escrow into its deposits.

import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { RawTx } from '@scure/btc-signer';

import type { Deposit, Escrow, Transaction } from '../driver.js';
import type { History } from './backend.js';
import { classify, isSignedForAgreedAmount, outputScript } from './escrow.js';
import { movementsOf, type Spending } from './transaction.js';

const COINBASE_MATURITY = 100;

/** The library leaves these untyped. */
interface Decoded {
  version: number;
  lockTime: number;
  inputs: { txid: Uint8Array; index: number; sequence: number }[];
  outputs: { script: Uint8Array; amount: bigint }[];
  witnesses?: Uint8Array[][];
}

export function depositsOf(escrow: Escrow, { height: tip, entries, gap }: History): Deposit[] {
  const deposits = new Map<string, Deposit>();
  // Deepest first, so that a block overrules the mempool.
  const seen = entries
    .map(({ movement, height }) => ({
      movement,
      depth: height === undefined ? 0 : Math.max(1, tip - height + 1),
    }))
    .sort((a, b) => b.depth - a.depth);
  for (const { movement, depth } of seen) {
    if (movement.kind !== 'funding' || deposits.has(movement.outpoint)) continue;
    // A miner could pay with coins that cannot be claimed until it is too late.
    if (movement.isCoinbase && depth < COINBASE_MATURITY) continue;
    const { outpoint: id, amount } = movement;
    deposits.set(id, { id, transaction: transactionOf(id), amount, depth, spend: undefined });
  }
  for (const { movement, depth } of seen) {
    if (movement.kind !== 'spending') continue;
    const deposit = deposits.get(movement.outpoint);
    if (deposit && !deposit.spend) {
      deposit.spend = { ...classify(escrow, movement), depth };
      if (movement.paidOut !== undefined && depth === 0)
        deposit.spend.fee = deposit.amount - movement.paidOut;
    } else if (!deposit && gap && depth > 0) {
      deposits.set(movement.outpoint, prunedDeposit(escrow, movement, depth));
    }
  }
  return [...deposits.values()];
}

/** Reads a stored transaction, which may be of another escrow or chain, as a spend of this one. */
export function ownPayout(
  escrow: Escrow,
  { id, raw, fee }: Transaction,
): { id: string; spending: Spending; amount: bigint } | undefined {
  try {
    const { version, lockTime, inputs, outputs, witnesses } = RawTx.decode(fromHex(raw)) as Decoded;
    const described = {
      id,
      version,
      lockTime,
      inputs: inputs.map(({ txid, index, sequence }, k) => {
        const witness = (witnesses?.[k] ?? []).map(toHex);
        return { txid: toHex(txid), index, script: '', sequence, witness };
      }),
      outputs: outputs.map(({ script, amount }) => ({ script: toHex(script), amount })),
    };
    const [spending] = movementsOf(described, 0n, toHex(outputScript(escrow)));
    if (spending?.kind !== 'spending' || !spending.isGenuine) return undefined;
    return { id, spending, amount: (spending.paidOut ?? 0n) + BigInt(fee ?? 0) };
  } catch {
    return undefined;
  }
}

/**
 * A deposit that is known only by its spend, and so is at least as deep. Its amount is the agreed
 * one if the funder's signature says so, and otherwise what it must have held at least.
 */
export function prunedDeposit(
  escrow: Escrow,
  spending: Spending,
  depth: number,
  amount = isSignedForAgreedAmount(escrow, spending) ? escrow.amount : (spending.paidOut ?? 0n),
): Deposit {
  const [id, spend] = [spending.outpoint, { ...classify(escrow, spending), depth }];
  return { id, transaction: transactionOf(id), amount, depth, spend };
}

function transactionOf(outpoint: string): string | undefined {
  return outpoint.split(':')[0];
}

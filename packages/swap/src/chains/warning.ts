import type { Transaction } from './driver.js';

/** The same transaction with this warning, or with none. */
export function withWarning(transaction: Transaction, warning: string | undefined): Transaction {
  if (transaction.warning === warning) return transaction;
  const changed: Transaction = { ...transaction, ...(warning && { warning }) };
  if (!warning) delete changed.warning;
  return changed;
}

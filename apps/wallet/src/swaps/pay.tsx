import type { VNode } from 'preact';

import { Button, useAction } from '../ui/index.js';
import { total } from './account.js';
import type { SwapProps } from './engine.js';
import { FailureOrFaucet } from './faucet.js';
import { PaymentCode } from './payment-code.js';
import { payAll } from './payments.js';

/** One press makes the payments that are due, and its label has their exact sum. */
export function Pay({ services: { demo, account }, swap, status }: SwapProps): VNode {
  const { payments } = status.next;
  const action = useAction();
  const sums = demo.assets
    .map((asset) => ({ ...asset, amount: total(payments, asset) }))
    .filter(({ amount }) => amount > 0n);
  return (
    <>
      <FailureOrFaucet account={account} action={action} />
      <Button
        fit
        busy={action.busy}
        onClick={() => action.run(() => payAll(account, swap, payments))}
      >
        Pay {sums.map((coins) => demo.format(coins)).join(' and ')}
      </Button>
      <details class="small">
        <summary>Pay from another wallet</summary>
        <div class="stack">
          {payments.map((payment) => (
            <PaymentCode demo={demo} payment={payment} />
          ))}
        </div>
      </details>
    </>
  );
}

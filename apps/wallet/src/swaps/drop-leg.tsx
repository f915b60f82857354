import type { LegStatus } from '@quorate/swap';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import { Button, Confirm } from '../ui/index.js';
import type { SwapProps } from './engine.js';

/** Lets the maker of a batch go on without one of its swaps. */
export function DropLeg({ swap, status, index }: SwapProps & { index: number }): VNode | null {
  const [isAsking, setAsking] = useState(false);
  const leg = status.legs[index] as LegStatus;
  if (!leg.canDrop) return null;
  const drop = (): Promise<void> =>
    swap.dropLeg(index).catch((cause: unknown) => {
      if (codeOf(cause) !== 'invalid-argument') throw cause;
      throw new Error('The batch has moved on, and can no longer leave this swap out.', { cause });
    });
  return (
    <>
      <Button fit small kind="secondary" onClick={() => setAsking(true)}>
        Go on without swap {index + 1}
      </Button>
      {isAsking && (
        <Confirm
          title={`Go on without swap ${index + 1}?`}
          verb="Leave it out"
          onConfirm={drop}
          onClose={() => setAsking(false)}
        >
          <p>{consequenceOf(leg)}</p>
        </Confirm>
      )}
    </>
  );
}

function consequenceOf({ stage, give }: LegStatus): string {
  if (!give.opens)
    return 'Its link stops working. Nothing has been paid for it, so nothing is lost.';
  const refund = 'Coins that you have locked for it come back when their lock opens, less fees.';
  return stage === 'signing'
    ? `${refund} If you have signed already, the others must save a new recovery file and sign again.`
    : `${refund} The other swaps go on at once.`;
}

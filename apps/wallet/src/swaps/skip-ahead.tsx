import type { VNode } from 'preact';

import { Button, Failure, useAction } from '../ui/index.js';
import type { SwapProps } from './engine.js';
import { isLockOpen } from './status-text.js';

/** The engine's times are as old as its last look at the chains. */
const SPARE_SECONDS = 5;

/** Offered while the user's coins wait for the other side or for their lock to open. */
export function SkipAhead({ services, swap, status }: SwapProps): VNode | null {
  const { busy, error, run } = useAction();
  const opens = status.legs.find(({ stage, give }) =>
    stage === 'refunding'
      ? give.state !== 'unknown' && (give.state !== 'empty' || status.restored)
      : stage !== 'claiming' && give.state === 'funded',
  )?.give.opens;
  const seconds = opens ? Math.ceil((opens.getTime() - Date.now()) / 1000) : 0;
  const isWaiting = status.next.action === 'stay' || status.next.action === 'return';
  if (!isWaiting || seconds <= 0) return null;

  const skip = async (): Promise<void> => {
    await services.demo.skip(seconds + SPARE_SECONDS);
    await swap.until(({ legs }) => legs.every(isLockOpen));
  };
  return (
    <div class="demo-only stack">
      <div class="row apart">
        <Button kind="secondary" small icon="clock" busy={busy} onClick={() => run(skip)}>
          Skip ahead to the refund
        </Button>
        <span class="badge demo">Demo only</span>
      </div>
      <p class="small">
        Moves both chains’ clocks on to when your lock opens, as if the other side had never come
        back. Time passes for all other open swaps too.
      </p>
      <Failure error={error} />
    </div>
  );
}

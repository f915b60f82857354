import type { Swap } from '@quorate/swap';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Confirm, focusHeading, Notice } from '../ui/index.js';
import type { Services } from './engine.js';
import { forgetDestinations } from './payments.js';

/** Stands for the swaps whose chains a restart of the demo took away. */
export function EarlierRuns({ services, swaps }: { services: Services; swaps: Swap[] }): VNode {
  const [isAsking, setAsking] = useState(false);
  const discard = async (): Promise<void> => {
    for (const { id } of swaps) {
      await services.swaps.discard(id);
      forgetDestinations(id);
    }
    setTimeout(focusHeading);
  };
  return (
    <Notice>
      <div class="stack tight">
        <p>Swaps from an earlier run of the demo cannot go on. Their chains and coins are gone.</p>
        <Button fit small kind="secondary" icon="trash" onClick={() => setAsking(true)}>
          Remove old swaps
        </Button>
      </div>
      {isAsking && (
        <Confirm
          title="Remove the old swaps?"
          verb="Remove"
          onConfirm={discard}
          onClose={() => setAsking(false)}
        >
          <p>The wallet forgets them and their keys. Your balances stay as they are.</p>
        </Confirm>
      )}
    </Notice>
  );
}

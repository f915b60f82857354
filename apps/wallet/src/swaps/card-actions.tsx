import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Confirm, focusHeading } from '../ui/index.js';
import type { SwapProps } from './engine.js';
import { forgetDestinations } from './payments.js';
import { plainly } from './plain-words.js';
import { downloadRecovery } from './save-recovery.js';

/** The stages before the secret is out. */
const CANCELLABLE = ['offered', 'agreeing', 'funding', 'signing'];

export function CardActions({ services, swap, status }: SwapProps): VNode {
  const { legs, finished, next } = status;
  const [question, setQuestion] = useState<'cancel' | 'remove'>();
  const close = (): void => setQuestion(undefined);
  const noun = legs.length > 1 ? 'batch' : 'swap';
  const canCancel = !status.restored && legs.some(({ stage }) => CANCELLABLE.includes(stage));
  const hasLocks = legs.some(({ give }) => give.opens);
  const remove = async (): Promise<void> => {
    await plainly(services.demo, services.swaps.remove(swap.id));
    forgetDestinations(swap.id);
    close();
    setTimeout(focusHeading);
  };
  return (
    <div class="row card-actions">
      {(hasLocks || status.watchedUntil) && next.action !== 'save-recovery' && (
        <Button kind="quiet" small icon="download" onClick={() => downloadRecovery(swap)}>
          Recovery file
        </Button>
      )}
      {canCancel && (
        <Button kind="quiet" small icon="cross" onClick={() => setQuestion('cancel')}>
          Call off
        </Button>
      )}
      {finished && !status.watchedUntil && (
        <Button kind="quiet" small icon="trash" onClick={() => setQuestion('remove')}>
          Remove
        </Button>
      )}
      {question === 'cancel' && canCancel && (
        <Confirm
          title={`Call off this ${noun}?`}
          verb="Call it off"
          onConfirm={() => swap.cancel()}
          onClose={close}
        >
          <p>
            {legs.some(({ give }) => give.state !== 'empty')
              ? 'Coins that you have locked come back when your lock opens, less fees. If the other side can claim already, the swap may still go through.'
              : hasLocks
                ? 'None of your coins are locked. Anything that you have paid comes back, less fees.'
                : 'Nothing has been paid, so nothing is lost.'}
          </p>
        </Confirm>
      )}
      {question === 'remove' && (
        <Confirm title={`Remove this ${noun}?`} verb="Remove" onConfirm={remove} onClose={close}>
          <p>The wallet forgets it and its keys. Your balances stay as they are.</p>
        </Confirm>
      )}
    </div>
  );
}

import type { SwapStatus } from '@quorate/swap';
import type { VNode } from 'preact';

import { Icon } from '../ui/index.js';
import type { SwapProps } from './engine.js';
import { Pay } from './pay.js';
import { destinationsOf } from './payments.js';
import { SaveRecovery } from './save-recovery.js';
import { Deadline } from './time.js';
import { explain, isUsersTurn } from './status-text.js';

/** A chooser that returns late only gets its refund late, but a counterparty can lose its coins. */
function deadlineLabel({ next, role }: SwapStatus): string {
  if (next.action === 'return') return role === 'chooser' ? 'Come back at' : 'Be back by';
  return next.action === 'share-offer' ? 'Open until' : 'Deadline:';
}

/** What is happening, what the user must do, and by when. */
export function NextStep(props: SwapProps): VNode {
  const { status } = props;
  const { action, text: duty, by } = status.next;
  const paidFor = destinationsOf(status.id).map(({ purpose }) => purpose);
  const [title, text] = explain(status, paidFor);
  return (
    <div class={`next-step stack${isUsersTurn(status) ? ' yours' : ''}`}>
      <div class="stack tight" aria-live="polite">
        <h3>{title}</h3>
        <p>{isUsersTurn(status) ? text : `${text} ${duty}`}</p>
      </div>
      {action === 'save-recovery' && <SaveRecovery key={title} swap={props.swap} />}
      {action === 'pay' && <Pay {...props} />}
      {by && (
        <p class="due small">
          <Icon name="clock" />
          <span>
            {deadlineLabel(status)} <Deadline date={by} />
          </span>
        </p>
      )}
    </div>
  );
}

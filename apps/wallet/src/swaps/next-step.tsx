import type { SwapStatus } from '@quorate/swap';
import type { VNode } from 'preact';

import { Icon } from '../ui/index.js';
import type { SwapProps } from './engine.js';
import { Pay } from './pay.js';
import { SaveRecovery } from './save-recovery.js';
import { Deadline } from './time.js';
import { dutyOf, explain, isAtRisk, isReturningFees, isUsersTurn } from './status-text.js';

/** A chooser that returns late only gets its refund late, but a counterparty can lose its coins. */
function deadlineLabel(status: SwapStatus): string {
  const { next, role, legs } = status;
  if (next.action === 'stay' && !isAtRisk(status) && legs.some(({ waitingFor }) => waitingFor))
    return 'The wait ends by';
  if (next.action === 'return') return role === 'chooser' ? 'Come back at' : 'Be back by';
  return next.action === 'share-offer' ? 'Open until' : 'Deadline:';
}

/** What is happening, what the user must do, and by when. */
export function NextStep(props: SwapProps): VNode {
  const { status } = props;
  const { action, by } = status.next;
  const [title, text] = explain(status);
  return (
    <div class={`next-step stack${isUsersTurn(status) ? ' yours' : ''}`}>
      <div class="stack tight" aria-live="polite">
        <h3>{title}</h3>
        <p>{`${text} ${dutyOf(status)}`.trim()}</p>
      </div>
      {action === 'save-recovery' && <SaveRecovery key={title} swap={props.swap} />}
      {action === 'pay' && <Pay {...props} />}
      {by && !isReturningFees(status) && (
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

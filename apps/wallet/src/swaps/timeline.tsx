import type { LegStatus, Stage, SwapStatus } from '@quorate/swap';
import type { VNode } from 'preact';

import { Icon } from '../ui/index.js';
import { isLockOpen } from './status-text.js';

type Step = [name: string, detail: string];
type Role = SwapStatus['role'];

interface Props {
  leg: LegStatus;
  role: Role;
  /** Leaves out the details that every leg of a batch would repeat. */
  isBrief: boolean;
}

const POSITIONS: Partial<Record<Stage, number>> = { funding: 1, signing: 2, claiming: 3 };

export function Timeline({ leg, role, isBrief }: Props): VNode {
  const isRefund = leg.stage === 'refunding';
  const steps = isRefund ? refundSteps(leg) : swapSteps(role);
  const current = isRefund ? (isLockOpen(leg) ? steps.length - 1 : 1) : (POSITIONS[leg.stage] ?? 0);
  return (
    <ol class="swap-timeline" aria-label="Timeline">
      {steps.map(([name, detail], k) => (
        <li class={k < current ? 'done' : undefined} aria-current={k === current && 'step'}>
          <span class="marker" aria-hidden="true">
            {k < current ? <Icon name="check" /> : k + 1}
          </span>
          <strong>
            {name}
            {k < current && <span class="visually-hidden"> (done)</span>}
          </strong>
          {(isRefund || !isBrief) && <span class="small muted">{detail}</span>}
        </li>
      ))}
    </ol>
  );
}

function swapSteps(role: Role): Step[] {
  const isFirst = role === 'chooser';
  return [
    ['Agree', 'Both wallets fix the terms.'],
    ['Lock', isFirst ? 'You lock coins, then they do.' : 'They lock coins, then you do.'],
    ['Sign', 'One secret ties both claims.'],
    ['Claim', isFirst ? 'Your claim lets them claim.' : 'Their claim lets you claim.'],
  ];
}

function refundSteps(leg: LegStatus): Step[] {
  const stop: Step = ['Stop', leg.reason ?? 'The swap cannot go on.'];
  if (leg.give.state === 'empty') return [stop, ['Refund', 'Anything that you paid comes back.']];
  return [
    stop,
    ['Wait', 'Your escrow stays shut until its lock opens.'],
    ['Refund', 'The wallet takes back what you paid.'],
  ];
}

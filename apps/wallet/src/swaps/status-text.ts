// A swap's status in the words of the screen.

import type { EscrowStatus, LegStatus, Payment, Stage, SwapStatus } from '@quorate/swap';

import type { Tone } from '../ui/index.js';
import type { Demo } from './demo.js';

type Explanation = [title: string, text: string];

/** A batch is described by the leg that is furthest behind. */
const OPEN_STAGES: Stage[] = ['offered', 'agreeing', 'funding', 'signing', 'claiming', 'refunding'];
const ENDINGS: Partial<Record<Stage, [Tone, string]>> = {
  swapped: ['good', 'Swapped'],
  refunded: ['neutral', 'Refunded'],
  cancelled: ['neutral', 'Cancelled'],
  lost: ['bad', 'Lost'],
};
const UNSPENT = {
  unknown: 'Asking the chain…',
  empty: 'Not locked',
  confirming: 'Being confirmed',
  funded: 'Locked in escrow',
};

export const ESCROW_STATES: Record<'give' | 'take', Record<EscrowStatus['state'], string>> = {
  give: { ...UNSPENT, claimed: 'Claimed by them', refunded: 'Refunded to you' },
  take: { ...UNSPENT, claimed: 'Claimed by you', refunded: 'Refunded to them' },
};

export const TRANSACTIONS: Record<string, string> = {
  lock: 'Lock',
  claim: 'Claim',
  refund: 'Refund',
  sweep: 'Payout',
};

export function tradeText(demo: Demo, { give, take }: LegStatus): string {
  return `Give ${demo.format(give)}, get ${demo.format(take)}`;
}

export function isUsersTurn({ next }: SwapStatus): boolean {
  return ['share-offer', 'save-recovery', 'pay'].includes(next.action);
}

export function isLockOpen({ give }: LegStatus): boolean {
  return Number(give.opens ?? 0) <= Date.now();
}

export function badgeOf(status: SwapStatus): [Tone, string] {
  if (!status.finished) return isUsersTurn(status) ? ['warn', 'Your turn'] : ['neutral', 'Waiting'];
  const [ending, ...others] = new Set(status.legs.map(({ stage }) => ENDINGS[stage]));
  return ending && others.length === 0 ? ending : ['neutral', 'Ended'];
}

/** The engine names the sides by their roles in the protocol. */
export function reasonOf({ reason }: LegStatus): string | undefined {
  return reason?.replace(/^The (chooser|counterparty)\b/, 'The other side');
}

export function outcomeOf(
  demo: Demo,
  { stage, give, take }: LegStatus,
): [Tone, string] | undefined {
  const [gave, got] = [demo.format(give), demo.format(take)];
  const texts: Partial<Record<Stage, string>> = {
    swapped: `You got ${got} for ${gave}, less fees.`,
    refunded: `Your ${gave} came back, less fees.`,
    cancelled: 'None of your coins were locked.',
    lost: `The other side took your ${gave} and kept its ${got}.`,
  };
  const [ending, text] = [ENDINGS[stage], texts[stage]];
  return ending && text ? [ending[0], text] : undefined;
}

/** What is going on in a swap that has not ended. `paidFor` lists the user's payments so far. */
export function explain(status: SwapStatus, paidFor: Payment['purpose'][]): Explanation {
  const { next, legs, role } = status;
  const stage = OPEN_STAGES.find((each) => legs.some((leg) => leg.stage === each));
  const behind = legs.filter((leg) => leg.stage === stage);
  const isFirst = role === 'chooser';
  if (next.action === 'pay') return explainPayment(next.payments);
  if (next.action === 'save-recovery') return explainSaving(stage === 'signing');
  switch (stage) {
    case 'offered':
      return legs.length > 1
        ? [
            'Share the offers',
            'Give each link to one counterparty, and keep this tab open. To play them yourself, use a browser profile for each.',
          ]
        : [
            'Share the offer',
            'Send the link to the other side, or open it in another browser profile or a private window. The first to accept gets it. Keep this tab open.',
          ];
    case 'agreeing':
      return isFirst
        ? ['Fixing the terms', 'Your offer is accepted.']
        : [
            'Waiting for their wallet',
            'It must be open and unlocked, and a batch starts only when all of its offers are accepted. An offer that was called off or taken gets no answer, and costs you nothing.',
          ];
    case 'funding':
      return explainFunding(behind, isFirst, paidFor);
    case 'signing':
      return isFirst
        ? ['Waiting for their signature', 'They must save their recovery file once more.']
        : ['Waiting for their claim', 'They claim first, and then your wallet does.'];
    case 'claiming':
      return ['Claiming your coins', 'The secret is out, so the swap can no longer be called off.'];
    default:
      if (next.action !== 'return') return ['Taking back what you paid', 'You have left the swap.'];
      return [
        'Waiting for your lock to open',
        isFirst
          ? 'The swap has stopped, and you may close this tab.'
          : 'You have left the swap. If you had signed, they can still claim, and then you must too.',
      ];
  }
}

function explainPayment(payments: Payment[]): Explanation {
  return payments.some(({ purpose }) => purpose === 'escrow')
    ? [
        'Lock your coins',
        'They go into an escrow that the other side can claim only if you can claim theirs. The sum includes a deposit for fees, and what is left of that comes back.',
      ]
    : [
        'Pay a deposit for fees',
        'It lets the wallet claim or refund without asking you again. What is left comes back.',
      ];
}

function explainSaving(isAgain: boolean): Explanation {
  return isAgain
    ? [
        'Save the recovery file again',
        'The new file has both signatures, so it can claim even without the relay. The swap waits for this.',
      ]
    : [
        'Save the recovery file',
        'If this wallet is lost, it still gets your coins to your payout address, so nothing is paid before you have it. It opens with this wallet’s passphrase.',
      ];
}

function explainFunding(
  legs: LegStatus[],
  isFirst: boolean,
  paidFor: Payment['purpose'][],
): Explanation {
  const all = (side: 'give' | 'take', ...states: EscrowStatus['state'][]): boolean =>
    legs.every((leg) => states.includes(leg[side].state));
  const count = (purpose: Payment['purpose']): number =>
    paidFor.filter((each) => each === purpose).length;
  if (all('give', 'unknown') || all('take', 'unknown'))
    return ['Asking the chains', 'The wallet is looking up both escrows.'];
  if (!isFirst && all('take', 'empty'))
    return ['Waiting for their coins', 'They lock theirs first, and then it is your turn.'];
  if (isFirst && all('give', 'funded'))
    return ['Waiting for their coins', 'Yours are locked, and now it is their turn.'];
  if (isFirst && count('gas') < legs.length && !all('give', 'confirming', 'funded')) {
    return [
      'Waiting for the other side',
      'They must save their recovery file and pay a deposit for fees. Then it is your turn.',
    ];
  }
  return count('escrow') > 0
    ? ['Locking your coins', 'The chain is confirming your payment.']
    : ['Waiting for a confirmation', 'In a moment it is your turn to lock your coins.'];
}

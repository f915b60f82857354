// A swap's status in the words of the screen.

import type { EscrowStatus, LegStatus, Payment, Stage, SwapStatus, Wait } from '@quorate/swap';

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

/** For one swap of a batch. */
export const WAITS: Record<Wait, string> = {
  you: 'Waits for your wallet.',
  acceptance: 'Nobody has accepted it yet.',
  answer: 'Waits for their wallet to come online.',
  'their-readiness': 'Waits for them to save their recovery file.',
  'their-payment': 'Waits for them to lock their coins.',
  'their-signature': 'Waits for their signature.',
  'their-claim': 'Waits for their claim.',
  confirmation: 'Waits for the chain to confirm a payment.',
  'other-legs': 'Ready, and waits for the other swaps.',
  chains: 'Waits for the chains to answer.',
};

/** A batch is described by the first of these that any leg waits for. */
const WAIT_ORDER: Wait[] = [
  'chains',
  'their-readiness',
  'their-payment',
  'answer',
  'their-signature',
  'you',
  'confirmation',
  'their-claim',
  'other-legs',
];

export const TRANSACTIONS: Record<string, string> = {
  advance: 'Fee for their claim',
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
  if (
    others.length > 0 &&
    status.legs.some(({ stage }) => stage === 'swapped') &&
    !status.legs.some(({ stage }) => stage === 'lost')
  )
    return ['good', 'Partly swapped'];
  return ending && others.length === 0 ? ending : ['neutral', 'Ended'];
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

/** Whether the user, having signed second, can lose coins by staying away. */
export function isAtRisk({ role, legs, restored }: SwapStatus): boolean {
  const isSigned = ({ stage }: LegStatus): boolean => stage === 'signing' || stage === 'claiming';
  return role === 'counterparty' && (restored || legs.some(isSigned));
}

/** Whether all that is left is to send back what never reached an escrow. */
export function isReturningFees({ legs, restored, next }: SwapStatus): boolean {
  const open = legs.filter(({ stage }) => !ENDINGS[stage]);
  const isEmpty = ({ stage, give }: LegStatus): boolean =>
    stage === 'refunding' && give.state === 'empty';
  return !restored && next.action === 'stay' && open.every(isEmpty);
}

/** The engine's own sentence is kept wherever coins are at stake. */
export function dutyOf(status: SwapStatus): string {
  if (isUsersTurn(status)) return '';
  const isWaiting = status.legs.some(({ waitingFor }) => waitingFor) && !isAtRisk(status);
  return isWaiting || isReturningFees(status) ? 'Keep this tab open.' : status.next.text;
}

/** What is going on in a swap that has not ended. */
export function explain(status: SwapStatus): Explanation {
  const { next, legs } = status;
  const stage = OPEN_STAGES.find((each) => legs.some((leg) => leg.stage === each));
  if (next.action === 'pay') return explainPayment(next.payments);
  if (next.action === 'save-recovery') return explainSaving(stage === 'signing');
  if (stage === 'offered') return explainSharing(legs.length > 1);
  if (stage === 'claiming')
    return ['Claiming your coins', 'The secret is out, so the swap can no longer be called off.'];
  const wait = WAIT_ORDER.find((each) => legs.some(({ waitingFor }) => waitingFor === each));
  if (wait) {
    const [title, text] = explainWait(status, wait, stage);
    const isTheirs = wait.startsWith('their-') || wait === 'answer';
    const canDrop = isTheirs && legs.some((leg) => leg.canDrop && leg.waitingFor === wait);
    return [title, canDrop ? `${text} You can go on without a swap that holds up the rest.` : text];
  }
  if (stage === 'signing')
    return ['Watching for their claim', 'If they claim your coins, the wallet claims theirs.'];
  return explainStop(status);
}

function explainSharing(isBatch: boolean): Explanation {
  return isBatch
    ? [
        'Share the offers',
        'Give each link to one counterparty, and keep this tab open. To play them yourself, use a browser profile for each.',
      ]
    : [
        'Share the offer',
        'Send the link to the other side, or open it in another browser profile or a private window. The first to accept gets it. Keep this tab open.',
      ];
}

function explainWait(
  { role, legs }: SwapStatus,
  wait: Wait,
  stage: Stage | undefined,
): Explanation {
  const isFirst = role === 'chooser';
  switch (wait) {
    case 'chains':
      return ['Asking the chains', 'The wallet is looking up where the swap stands.'];
    case 'answer':
      return [
        'Waiting for their wallet',
        stage === 'agreeing'
          ? 'It must be open and unlocked. If someone accepted before you, they get the offer, and you pay nothing.'
          : 'It must be open and unlocked for the swap to go on.',
      ];
    case 'their-readiness':
      return [
        'Waiting for the other side',
        'They must save their recovery file. Then it is your turn.',
      ];
    case 'their-payment':
      return [
        'Waiting for their coins',
        isFirst
          ? 'Yours are locked, and now it is their turn.'
          : 'They lock theirs first, and then it is your turn.',
      ];
    case 'their-signature':
      return [
        'Waiting for their signature',
        isFirst
          ? 'They must save their recovery file once more.'
          : 'Both sides have locked their coins, and they sign first.',
      ];
    case 'their-claim':
      return ['Waiting for their claim', 'They claim first, and then your wallet does.'];
    case 'other-legs':
      return [
        'Waiting for the rest of the batch',
        'The other side swaps with several people at once, and one of them is not as far as you. It can go on without them.',
      ];
    case 'confirmation':
      return legs.some(({ give }) => give.state === 'confirming')
        ? ['Locking your coins', 'The chain is confirming your payment.']
        : ['Waiting for a confirmation', 'The chain is confirming their payment.'];
    default:
      return stage === 'agreeing'
        ? ['Fixing the terms', 'Your offer is accepted.']
        : ['Taking the next step', 'Your wallet is at work, and says when it needs you.'];
  }
}

function explainStop(status: SwapStatus): Explanation {
  const { legs, role, restored, next } = status;
  const stopped = legs.filter(({ stage }) => stage === 'refunding');
  const [reason, ...others] = new Set(stopped.map((leg) => leg.reason));
  const why =
    (others.length === 0 && reason) ||
    (restored ? 'A restored swap signs nothing new.' : 'The swap has stopped.');
  if (next.action !== 'return') return ['Taking back what you paid', why];
  return [
    'Waiting for your lock to open',
    role === 'chooser'
      ? `${why} You may close this tab.`
      : `${why} If you had signed, they can still claim, and then you must too.`,
  ];
}

function explainPayment(payments: Payment[]): Explanation {
  const escrows = payments.filter(({ purpose }) => purpose === 'escrow');
  if (escrows.length === 0)
    return [
      'Pay a deposit for fees',
      'It lets the wallet move the swap’s coins without asking you again. What the fees leave comes back.',
    ];
  const lock = 'They go into an escrow that the other side can claim only if you can claim theirs.';
  const deposit = 'The sum includes a deposit for fees, and what is left of that comes back.';
  return ['Lock your coins', escrows.every(({ token }) => token) ? lock : `${lock} ${deposit}`];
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

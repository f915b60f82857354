import type { Credential } from '@quorate/sdk';
import type { ComponentChildren, VNode } from 'preact';

import { isRenewable } from '../cards/expiry.js';
import { formatDate } from '../cards/format.js';
import { labelsOf } from '../cards/labels.js';
import { thisDevice } from '../shared/device.js';
import type { Site } from '../shared/site.js';
import { Button, Notice, Screen } from '../ui/index.js';
import { Proved } from './consent.js';
import type { Obstacle } from './obstacle.js';
import { Leave, RequestOrigin } from './parts.js';
import type { AnyRequest } from './request.js';
import { formatTime } from './ticket.js';

/** A card to get or to renew. */
export interface Errand {
  type?: string;
  renews?: Credential;
}

interface Props {
  site: Site;
  /** Missing if not even the site's name could be read. */
  request?: AnyRequest;
  obstacle: Obstacle;
  onErrand?: (errand: Errand) => void;
}

interface Explanation {
  title?: string;
  reason: ComponentChildren;
  errand?: Errand | undefined;
}

const REASONS = {
  unreadable: 'The site’s request is not one that a wallet can read.',
  newer: 'The site’s request needs a newer wallet than this one.',
  stale: 'The request is out of date. Go back to the site, and ask again.',
  wallet: 'Your cards cannot be read. Reload this page, and unlock your wallet again.',
  'unknown-card': 'The site asks for a card that you do not have, and these issuers do not give.',
  'no-list':
    'The site did not send its list of revoked cards, which your wallet needs for an answer. Check your connection, go back to the site, and ask again.',
  'false-list':
    'The site’s list of revoked cards is out of date, or is not the one that the issuers signed. This says nothing about your cards. Try again later, or contact the site.',
  mismatch: 'The site asks for several cards that go together, and you have no such set.',
};

export function Unable({ site, request, obstacle, onErrand }: Props): VNode {
  const { title = 'Your wallet cannot answer', reason, errand } = explain(site, obstacle);
  return (
    <Screen title={title}>
      {request && <RequestOrigin request={request} />}
      <Notice tone="warn">{reason}</Notice>
      <p class="muted">The site has been told nothing. If you leave, it will not learn why.</p>
      <div class="choice">
        <Leave />
        {errand && <Button onClick={() => onErrand?.(errand)}>{labelOf(errand)}</Button>}
      </div>
    </Screen>
  );
}

function labelOf({ renews }: Errand): string {
  if (!renews) return 'Get a card';
  return renews.revoked ? 'Get a new card' : 'Renew card';
}

function explain(site: Site, obstacle: Obstacle): Explanation {
  switch (obstacle.kind) {
    case 'clock': {
      const { aheadMs } = obstacle;
      const fault = `${inUnits(Math.abs(aheadMs))} ${aheadMs > 0 ? 'ahead' : 'behind'}`;
      return {
        title: 'This device’s clock is wrong',
        reason: `It is about ${fault}. Correct its date, time and time zone, and ask again on the site.`,
      };
    }
    case 'unsupported': {
      const reason = (
        <div class="stack tight unmet">
          <p>The site asks in a way that this wallet does not know. Another wallet may.</p>
          <p class="hint">If you contact the site, tell it this: {obstacle.detail}</p>
        </div>
      );
      return { reason };
    }
    case 'no-copy': {
      const { card } = obstacle;
      return {
        title: 'Your card needs renewing',
        reason: `The site asks for a copy of your ${labelsOf(site, card).type}, and you have none that it could accept. A renewed card comes with one.`,
        errand: { renews: card },
      };
    }
    case 'no-ticket': {
      const { limit, until } = obstacle;
      const spent = thisDevice().of > 1 ? 'This device has spent its share' : 'You have spent all';
      const reason = `${spent} of the ${limit} that this site gives until ${formatTime(until)}.`;
      return { title: 'You have no ticket left', reason };
    }
    case 'missing': {
      const { type, hasOther } = obstacle;
      const labels = labelsOf(site, { committee: site.committee, type });
      const reason =
        hasOther && site.demo
          ? `Your ${labels.type} is from an earlier run of the demo, whose keys are gone. A new one takes a moment.`
          : `The site asks for your ${labels.type} from ${labels.committee}, and you have none.`;
      return { title: 'You need a card first', reason, errand: { type } };
    }
    case 'expired': {
      const { card } = obstacle;
      return {
        title: 'Your card has expired',
        reason: `Your ${labelsOf(site, card).type} expired on ${formatDate(card.expires, 'UTC')}.`,
        errand: isRenewable(site, card) ? { renews: card } : undefined,
      };
    }
    case 'revoked': {
      const { card } = obstacle;
      const errand = isRenewable(site, card) ? { renews: card } : undefined;
      const advice = errand
        ? 'If you had your account reset, get a new card. If you did not expect this, contact the issuers.'
        : 'Ask them for a new one.';
      return {
        title: 'Your card has been revoked',
        reason: `The issuers have revoked your ${labelsOf(site, card).type}, so it can no longer be used. ${advice}`,
        errand,
      };
    }
    case 'later-version': {
      const { card } = obstacle;
      const fault = 'does not accept the version of the card that the issuers now give.';
      if (!card) return { reason: `The site ${fault}` };
      const fate = card.revoked ? 'has been revoked' : 'has expired';
      return {
        reason: `Your ${labelsOf(site, card).type} ${fate}, and a new one would not help here: the site ${fault}`,
      };
    }
    case 'earlier-version': {
      const { card } = obstacle;
      return {
        title: 'You need the new version of your card',
        reason: `The site asks for something that your ${labelsOf(site, card).type} does not have.`,
        errand: isRenewable(site, card) ? { renews: card } : undefined,
      };
    }
    case 'unmet': {
      const labels = labelsOf(site, obstacle.card);
      const reason = (
        <div class="stack tight unmet">
          <p>The site asks for proof of this, which your {labels.type} does not show:</p>
          <ul class="stack tight">
            {obstacle.conditions.map(({ name, predicate }) => (
              <Proved name={name} label={labels.attribute(name)} predicate={predicate} isUnmet />
            ))}
          </ul>
        </div>
      );
      return { reason };
    }
    default:
      return { reason: REASONS[obstacle.kind] };
  }
}

function inUnits(ms: number): string {
  const minutes = ms / 60_000;
  const [amount, unit] =
    minutes < 55
      ? [minutes, 'minute']
      : minutes < 48 * 60
        ? [minutes / 60, 'hour']
        : [minutes / 1440, 'day'];
  return Math.round(amount).toLocaleString('en-GB', { style: 'unit', unit, unitDisplay: 'long' });
}

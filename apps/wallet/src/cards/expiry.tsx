import type { Credential } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../shared/site.js';
import { Button, Notice } from '../ui/index.js';
import { formatDate } from './format.js';
import { definitionOf, labelsOf } from './labels.js';

const LONGEST_NOTICE_MS = 30 * 86_400_000;

/** Whether this wallet's issuers still give the card's type. */
export function isRenewable(site: Site, { committee, type }: Credential): boolean {
  return committee === site.committee && site.file.credentials.some((each) => each.type === type);
}

interface Props {
  site: Site;
  card: Credential;
  onRenew: () => void;
}

/** Shown in the last quarter of a card's life, at most 30 days, and once it has expired. */
export function ExpiryReminder({ site, card, onRenew }: Props): VNode | null {
  if (card.revoked) return null;
  const lifetime = (definitionOf(site, card)?.validFor ?? Infinity) * 1000;
  const left = card.expires.getTime() - Date.now();
  if (!isRenewable(site, card) || left > Math.min(lifetime / 4, LONGEST_NOTICE_MS)) return null;
  const [{ type }, day] = [labelsOf(site, card), formatDate(card.expires, 'UTC')];
  return (
    <Notice tone="warn" title={`Your ${type} ${left > 0 ? 'expires' : 'expired'} on ${day}`}>
      <div class="stack tight">
        <p>Sites that know you will still know you with a renewed card.</p>
        <Button fit kind="secondary" icon="renew" onClick={onRenew}>
          Renew now
        </Button>
      </div>
    </Notice>
  );
}

import type { Credential } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../shared/site.js';
import { Badge, Facts } from '../ui/index.js';
import { formatDate, rowsOf } from './format.js';
import { labelsOf } from './labels.js';
import './card.css';

export type Validity = 'valid' | 'expired' | 'revoked' | 'other-issuers';

const ICONS = {
  valid: 'check',
  expired: 'alert',
  revoked: 'cross',
  'other-issuers': 'alert',
} as const;

export function validityOf(card: Credential, site: Site): Validity {
  if (card.committee !== site.committee) return 'other-issuers';
  if (card.revoked) return 'revoked';
  return card.expires.getTime() > Date.now() ? 'valid' : 'expired';
}

export function Card({ card, site }: { card: Credential; site: Site }): VNode {
  const [validity, labels] = [validityOf(card, site), labelsOf(site, card)];
  const hasExpired = card.expires.getTime() <= Date.now();
  const expiry = `${hasExpired ? 'Expired' : 'Expires'} on ${formatDate(card.expires, 'UTC')}`;
  const state = {
    valid: 'Valid',
    expired: 'Expired',
    revoked: 'Revoked',
    'other-issuers': site.demo ? 'From an earlier run' : 'From other issuers',
  }[validity];
  return (
    <div class={`card ${validity}`}>
      <div class="row apart">
        <h2>{labels.type}</h2>
        <Badge icon={ICONS[validity]}>{state}</Badge>
      </div>
      <Facts plain rows={rowsOf(card.attributes, labels)} />
      <p class="card-expiry">
        {validity !== 'other-issuers' && <>From {labels.committee}. </>}
        {card.revoked ? 'It can no longer be used.' : expiry}
      </p>
    </div>
  );
}

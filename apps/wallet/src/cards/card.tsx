import type { Credential } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../site.js';
import { Icon } from '../ui/index.js';
import { formatDate, labelOf, rowsOf } from './words.js';
import './card.css';

export type Standing = 'valid' | 'expired' | 'other-issuers';

export function standingOf(card: Credential, site: Site): Standing {
  if (card.committee !== site.committee) return 'other-issuers';
  return card.expires.getTime() > Date.now() ? 'valid' : 'expired';
}

export function Card({ card, site }: { card: Credential; site: Site }): VNode {
  const standing = standingOf(card, site);
  const hasExpired = card.expires.getTime() <= Date.now();
  const state = {
    valid: 'Valid',
    expired: 'Expired',
    'other-issuers': site.demo ? 'From an earlier run' : 'From other issuers',
  }[standing];
  return (
    <div class={`card ${standing}`}>
      <div class="row apart">
        <h2>{labelOf(card.type)}</h2>
        <span class="card-state">
          <Icon name={standing === 'valid' ? 'check' : 'alert'} />
          {state}
        </span>
      </div>
      <dl>
        {rowsOf(card.attributes).map(([label, value]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <p class="card-expiry">
        {hasExpired ? 'Expired on' : 'Expires on'} {formatDate(card.expires)}
      </p>
    </div>
  );
}

import type { Credential, Preview } from '@quorate/sdk';
import type { VNode } from 'preact';

import { formatDate, listOf, rowsOf } from '../cards/format.js';
import { issuerName, labelsOf } from '../cards/labels.js';
import { versionOf } from '../cards/versions.js';
import type { Site } from '../shared/site.js';
import { Part } from './consent.js';
import type { Answerable } from './reading.js';

/** Of a card's values, to know it by. */
const MOST_VALUES = 3;

interface Props extends Answerable {
  site: Site;
  /** While an answer is being made. */
  isFixed: boolean;
  onPick: (preview: Preview) => void;
}

/** Names each card of the answer, and offers the others that would do. */
export function CardChoice({ site, preview, options, isFixed, onPick }: Props): VNode {
  const parts = preview.credentials.map((part, k) => {
    const choices = options[k] ?? [];
    const labels = labelsOf(site, part);
    const title = `Your ${labels.type}${options.length > 1 ? ` (card ${k + 1})` : ''}`;
    const isNamed = part.committee === site.committee && site.file.names?.issuers;
    const issuers = site.file.issuers.map((_, index) => issuerName(site, index + 1));
    return (
      <Part icon="card" title={title}>
        <p>
          From {labels.committee}
          {isNamed && <span class="hint">{listOf(issuers)}</span>}
        </p>
        {choices.length > 1 && (
          <div class="stack tight" role="radiogroup" aria-label={`${title}: which one`}>
            {choices.map(({ card, preview: next }) => (
              <label key={card.id} class="card-option">
                <input
                  type="radio"
                  name={`card-${k}`}
                  checked={card.id === part.id}
                  disabled={isFixed}
                  onChange={() => onPick(next)}
                />
                <Summary site={site} card={card} among={choices.map((each) => each.card)} />
              </label>
            ))}
          </div>
        )}
      </Part>
    );
  });
  return <>{parts}</>;
}

/** The values in which a card differs from the others. */
export function Summary({
  site,
  card,
  among,
}: {
  site: Site;
  card: Credential;
  among: Credential[];
}): VNode {
  const labels = labelsOf(site, card);
  const differing = Object.entries(card.attributes).filter(([name, value]) =>
    among.some((other) => String(other.attributes[name]) !== String(value)),
  );
  const shown = differing.length > 0 ? Object.fromEntries(differing) : card.attributes;
  const isMixed = among.some((other) => other.committee !== card.committee);
  const hasVersions = among.some((other) => other.version !== card.version);
  return (
    <span>
      {rowsOf(shown, labels)
        .slice(0, MOST_VALUES)
        .map(([name, value], k) => (
          <>
            {k > 0 && ' · '}
            {name}: {value}
          </>
        ))}
      <span class="hint">
        {isMixed && `From ${labels.committee}. `}
        {hasVersions && `Version ${versionOf(card)}. `}Expires on {formatDate(card.expires, 'UTC')}
      </span>
    </span>
  );
}

// What a new version of a card's type means to its holder.

import type { Credential } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../shared/site.js';
import { Notice } from '../ui/index.js';
import { listOf } from './format.js';
import { labelsOf } from './labels.js';

export const versionOf = ({ version = 1 }: { version?: number | undefined }): number => version;

/** Whether the wallet has the same card in a later version, so that this one needs no renewal. */
export function isSuperseded(card: Credential, cards: readonly Credential[]): boolean {
  const hasItsValues = ({ attributes }: Credential): boolean =>
    Object.entries(card.attributes).every(
      ([name, value]) => String(attributes[name]) === String(value),
    );
  return cards.some(
    (other) =>
      other.committee === card.committee &&
      other.type === card.type &&
      versionOf(other) > versionOf(card) &&
      hasItsValues(other),
  );
}

/** Shown if a renewal would give a later version of the card. */
export function NewVersion({ site, card }: { site: Site; card: Credential }): VNode | null {
  const { credentials, retired = [] } = site.file;
  const issued = credentials.find(({ type }) => type === card.type);
  if (!issued || card.committee !== site.committee || versionOf(issued) <= versionOf(card))
    return null;
  const old = retired.find(
    (each) => each.type === card.type && versionOf(each) === versionOf(card),
  );
  const labels = labelsOf(site, card);
  const seen = Object.entries(issued.attributes)
    .filter(
      ([name, spec]) =>
        !Object.hasOwn(old?.attributes ?? {}, name) && !(typeof spec === 'object' && spec.hidden),
    )
    .map(([name]) => labels.attribute(name));
  return (
    <Notice tone={seen.length > 0 ? 'warn' : 'neutral'} title="Renewing gives you a new version">
      {seen.length > 0
        ? `The issuers would see more than before: ${listOf(seen)}.`
        : 'The issuers would see no more than before.'}{' '}
      You keep this card too, unless its details have changed.
    </Notice>
  );
}

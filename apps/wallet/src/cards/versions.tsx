// What a new version of a card's type means to its holder.

import type { Credential } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../shared/site.js';
import { Notice } from '../ui/index.js';
import { listOf } from './format.js';
import { labelsOf } from './labels.js';

export const versionOf = ({ version = 1 }: { version?: number | undefined }): number => version;

/** Whether the wallet has the same card in a later version or not revoked, so that this one needs no renewal. */
export function isSuperseded(card: Credential, cards: readonly Credential[]): boolean {
  const hasItsValues = ({ attributes }: Credential): boolean =>
    Object.entries(card.attributes).every(
      ([name, value]) => String(attributes[name]) === String(value),
    );
  const isBetter = (other: Credential): boolean =>
    !card.revoked === !other.revoked ? versionOf(other) > versionOf(card) : !other.revoked;
  return cards.some(
    (other) =>
      other.committee === card.committee &&
      other.type === card.type &&
      isBetter(other) &&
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
  const title = card.revoked
    ? 'A new card is of a new version'
    : 'Renewing gives you a new version';
  return (
    <Notice tone={seen.length > 0 ? 'warn' : 'neutral'} title={title}>
      {seen.length > 0
        ? `The issuers would see more than before: ${listOf(seen)}.`
        : 'The issuers would see no more than before.'}
      {!card.revoked && ' You keep this card too, if its details and your account are the same.'}
    </Notice>
  );
}

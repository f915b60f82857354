// What the wallet could answer to a request, with the cards that it holds now.

import type { Credential, Preview } from '@quorate/sdk';

import { thisDevice } from '../shared/device.js';
import { findObstacle, type Asked, type Obstacle } from './obstacle.js';

/** A card that could be used, and the answer that would then be given. */
export interface Option {
  card: Credential;
  preview: Preview;
}

export interface Answerable {
  preview: Preview;
  cards: Credential[];
  /** For each card of the answer, all that could take its place, itself included. Newest first. */
  options: Option[][];
}

export type Reading = Answerable | { obstacle: Obstacle };

export const idsOf = ({ credentials }: Preview): string[] => credentials.map(({ id }) => id);

/** An id stands for one set of values, so two answers to a request are the same if their ids are. */
export const isSame = (a: Preview, b: Preview): boolean => String(idsOf(a)) === String(idsOf(b));

/** Keeps to the cards of `shown` for as long as they can answer. */
export async function read(asked: Asked, shown: Preview | undefined): Promise<Reading> {
  const { wallet, request, cards } = asked;
  const previewWith = (credentials: string[]): Promise<Preview> =>
    wallet.preview(request.json, { origin: request.origin, credentials, device: thisDevice() });
  const attempt = (ids: string[]): Promise<Preview | undefined> =>
    previewWith(ids).catch(() => undefined);

  let preview: Preview;
  try {
    preview =
      (shown && (await attempt(idsOf(shown)))) ?? (await previewWith(cards.map(({ id }) => id)));
  } catch (error) {
    return { obstacle: await findObstacle(asked, error) };
  }
  const options: Option[][] = [];
  for (const [k, { id, type }] of preview.credentials.entries()) {
    const kept = idsOf(preview).filter((_, other) => other !== k);
    // If values must be equal, the cards of other types may have to change along with this one.
    const others = cards.filter((each) => each.type !== type).map((each) => each.id);
    const found: Option[] = [];
    for (const card of cards.filter((each) => each.type === type && !each.revoked).reverse()) {
      if (card.id === id) found.push({ card, preview });
      else if (!kept.includes(card.id)) {
        let next = await attempt([card.id, ...kept]);
        if (kept.length > 0) next ??= await attempt([card.id, ...kept, ...others]);
        if (next && idsOf(next).includes(card.id)) found.push({ card, preview: next });
      }
    }
    options.push(found);
  }
  return { preview, cards, options };
}

// Works out a resharing's members and dealers from the changes that an operator asks for.

import type { CommitteeFile } from '@quorate/sdk';

import type { IssuerCard } from '../ceremony/proposal.js';
import { invalid } from '../errors.js';
import { signingKey } from '../member/card.js';

interface Changes {
  add: readonly IssuerCard[];
  remove: readonly number[];
  replace: readonly (readonly [number, IssuerCard])[];
  repair: readonly (readonly [number, IssuerCard])[];
}

/** The number of the card's operator among `issuers`, or 0. */
export function numberAmong(issuers: readonly IssuerCard[], { identity }: IssuerCard): number {
  return 1 + issuers.findIndex((each) => signingKey(each.identity) === signingKey(identity));
}

export function changeRoster(
  parent: Pick<CommitteeFile, 'threshold' | 'issuers'>,
  { add, remove, replace, repair }: Changes,
): { issuers: IssuerCard[]; dealers: number[] } {
  const named = [...remove, ...[...replace, ...repair].map(([number]) => number)];
  for (const [index, number] of named.entries()) {
    if (!parent.issuers[number - 1])
      throw invalid(`There is no issuer ${number}: the committee has ${parent.issuers.length}.`);
    if (named.indexOf(number) < index) throw invalid(`Issuer ${number} is named in two changes.`);
  }
  for (const [number, card] of repair) {
    if (numberAmong(parent.issuers, card) !== number)
      throw invalid(
        `That card has another key than issuer ${number}. For a new node, use --replace.`,
      );
  }

  const cards = new Map([...replace, ...repair]);
  const newcomers = [...add];
  const seats = parent.issuers.map((card, index) =>
    remove.includes(index + 1) ? newcomers.shift() : (cards.get(index + 1) ?? card),
  );
  // Moving the last member into a gap changes one number, where closing up would change many.
  while (seats.includes(undefined)) {
    const gap = seats.indexOf(undefined);
    const last = seats.pop();
    if (gap < seats.length) seats[gap] = last;
  }
  const issuers = [...(seats as IssuerCard[]), ...newcomers];

  const [stayers, leavers]: [number[], number[]] = [[], []];
  for (const [index, card] of parent.issuers.entries()) {
    const successor = issuers[numberAmong(issuers, card) - 1];
    const repaired = repair.some(([number]) => number === index + 1);
    if (!successor) leavers.push(index + 1);
    else if (successor.identity === card.identity && !repaired) stayers.push(index + 1);
  }
  const lacking = Math.max(0, parent.threshold - stayers.length);
  return { issuers, dealers: [...stayers, ...leavers.slice(0, lacking)].sort((a, b) => a - b) };
}

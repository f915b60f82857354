// Works out a resharing's members and dealers from the changes that an operator asks for.

import { defaultDealers } from '../../ceremony/numbering.js';
import { invalid } from '../../errors.js';
import { numberAmong, type IssuerCard } from '../../types/card.js';
import type { Roster } from '../../types/ceremony.js';

interface Changes {
  add: readonly IssuerCard[];
  remove: readonly number[];
  replace: readonly (readonly [number, IssuerCard])[];
  repair: readonly (readonly [number, IssuerCard])[];
}

export async function changeRoster(
  parent: Roster,
  { add, remove, replace, repair }: Changes,
): Promise<{ issuers: IssuerCard[]; dealers: number[] }> {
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
  const members = parent.issuers.map((card, index) =>
    remove.includes(index + 1) ? newcomers.shift() : (cards.get(index + 1) ?? card),
  );
  // Moving the last member into a gap changes one number, where closing up would change many.
  while (members.includes(undefined)) {
    const gap = members.indexOf(undefined);
    const last = members.pop();
    if (gap < members.length) members[gap] = last;
  }
  const issuers = [...(members as IssuerCard[]), ...newcomers];
  const repaired = repair.map(([number]) => number);
  return { issuers, dealers: await defaultDealers(parent, issuers, repaired) };
}

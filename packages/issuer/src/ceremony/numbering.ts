// Who gets which number in a resharing, and who deals.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { attributesOf, findDefinition } from '@quorate/sdk/internal/protocol';

import { invalid } from '../errors.js';
import { numberAmong, type IssuerCard } from '../types/card.js';
import type { Roster } from '../types/ceremony.js';
import { quorumsOf } from './quorums.js';

interface Owned {
  owner: number;
  name: string;
  type: string;
}

export function ownedIn(definitions: readonly CredentialDefinition[]): Owned[] {
  return definitions.flatMap((definition) =>
    attributesOf(definition).flatMap(({ name, owner }) =>
      owner === undefined ? [] : [{ owner, name, type: definition.type }],
    ),
  );
}

/**
 * Gives each owner that stays its old number, since a definition names it by that and cannot change.
 * A number that a transfer or a new definition names was given on purpose, so it is left alone.
 */
export function keepOwners(
  parent: Pick<CommitteeFile, 'issuers' | 'credentials'>,
  issuers: readonly IssuerCard[],
  credentials: readonly CredentialDefinition[],
  transfers: readonly number[],
): IssuerCard[] {
  const isKept = ({ type, name }: Owned): boolean =>
    Object.hasOwn(findDefinition(parent.credentials, type)?.attributes ?? {}, name);
  const owned = ownedIn(credentials);
  const fixed = [...transfers, ...owned.filter((each) => !isKept(each)).map(({ owner }) => owner)];
  const members = [...issuers];
  for (const { owner, name, type } of owned.filter(isKept)) {
    const [former, occupant] = [parent.issuers[owner - 1], members[owner - 1]];
    if (!former) continue;
    if (!occupant) {
      throw invalid(
        `Issuer ${owner} owns "${name}" of "${type}", so the committee needs ${owner} members while it issues that type. Add a member, or drop the type.`,
      );
    }
    const given = numberAmong(members, former);
    const card = members[given - 1];
    if (!card || fixed.includes(given) || fixed.includes(owner)) continue;
    [members[owner - 1], members[given - 1]] = [card, occupant];
  }
  return members;
}

/** All who stay with their share, and leavers only if those are too few for a safe handover. */
export async function defaultDealers(
  parent: Roster,
  issuers: readonly IssuerCard[],
  repaired: readonly number[] = [],
): Promise<number[]> {
  const [stayers, leavers]: [number[], number[]] = [[], []];
  for (const [index, card] of parent.issuers.entries()) {
    const successor = issuers[numberAmong(issuers, card) - 1];
    if (!successor) leavers.push(index + 1);
    else if (successor.identity === card.identity && !repaired.includes(index + 1))
      stayers.push(index + 1);
  }
  const lacking = Math.max(0, (await quorumsOf(parent)).safeDealers - stayers.length);
  return [...stayers, ...leavers.slice(0, lacking)].sort((a, b) => a - b);
}

// Says in plain words what a proposal would do.

import type { CredentialDefinition } from '@quorate/sdk';
import { attributesOf, findDefinition, validFor } from '@quorate/sdk/internal';

import type { IssuerCard, Proposal } from '../ceremony/proposal.js';
import { signingKey } from '../member/card.js';
import { formatDuration } from './duration.js';
import { thresholdWarnings } from './quota.js';
import { numberAmong } from './roster.js';

export function addressesOf({ url, replicas = [] }: Omit<IssuerCard, 'identity'>): string {
  return [url, ...replicas].join(', ');
}

/** The types that only one side has, or that the two define differently. */
export function differingTypes(
  ours: readonly CredentialDefinition[],
  theirs: readonly CredentialDefinition[] = [],
): string[] {
  const unmatched = [
    ...ours.filter((each) => !findDefinition(theirs, each)),
    ...theirs.filter((each) => !findDefinition(ours, each)),
  ];
  return [...new Set(unmatched.map(({ type }) => type))];
}

export function summarise(proposal: Proposal, self: IssuerCard): string[] {
  const { threshold, issuers, credentials = [], parent, dealers = [] } = proposal;
  const old = parent?.issuers ?? [];
  const entry = (label: string, card: IssuerCard, remarks: (string | false)[]): string[] => {
    const all = [
      ...remarks,
      dealers.includes(numberAmong(old, card)) && 'deals',
      numberAmong([self], card) > 0 && 'this node',
    ].filter(Boolean);
    return [
      `${label.padStart(4)}  ${addressesOf(card)}${all.length > 0 ? `  (${all.join(', ')})` : ''}`,
      `      key ${signingKey(card.identity)}`,
    ];
  };
  const member = (card: IssuerCard, index: number): string[] => {
    const number = numberAmong(old, card);
    const before = old[number - 1];
    if (!before) return entry(`${index + 1}`, card, [parent !== undefined && 'joins']);
    return entry(`${index + 1}`, card, [
      number === index + 1 ? 'stays' : `was issuer ${number}`,
      addressesOf(before) !== addressesOf(card) && `was at ${addressesOf(before)}`,
      before.identity !== card.identity && 'is repaired',
    ]);
  };
  const leaver = (card: IssuerCard, index: number): string[] =>
    numberAmong(issuers, card) > 0 ? [] : entry('-', card, [`issuer ${index + 1} leaves`]);
  const changed = parent ? differingTypes(credentials, parent.credentials) : [];

  return [
    parent
      ? `Resharing of epoch ${parent.epoch}, from ${parent.threshold} of ${old.length} to ${threshold} of ${issuers.length}:`
      : `A new committee, in which any ${threshold} of ${issuers.length} issuers sign:`,
    ...issuers.flatMap(member),
    ...old.flatMap(leaver),
    ...(parent ? [`Public key: ${parent.keys.bbs.publicKey}`] : []),
    credentials.length > 0 ? 'Credentials:' : 'Credentials: none',
    ...credentials.map(describe),
    ...(changed.length > 0 ? [`Added, changed or dropped: ${changed.join(', ')}`] : []),
  ];
}

export function proposalWarnings(proposal: Proposal): string[] {
  const none = proposal.credentials?.length ? [] : ['The committee would issue no credentials.'];
  return [...none, ...thresholdWarnings(proposal), ...ownerWarnings(proposal)];
}

/** An owner is named by number, so the same definition can come to mean another operator. */
function ownerWarnings({ issuers, credentials = [], parent }: Proposal): string[] {
  return credentials.flatMap((definition) => {
    const earlier = parent && findDefinition(parent.credentials, definition.type);
    if (!earlier) return [];
    return attributesOf(definition).flatMap(({ name, owner = 0 }) => {
      const former = attributesOf(earlier).find((each) => each.name === name)?.owner ?? 0;
      const [from, to] = [parent.issuers[former - 1], issuers[owner - 1]];
      if ((from && signingKey(from.identity)) === (to && signingKey(to.identity))) return [];
      const who = (card: IssuerCard | undefined): string =>
        card ? `${card.url} (key ${card.identity.slice(0, 8)})` : 'nobody';
      return `The owner of ${name} in ${definition.type} changes from ${who(from)} to ${who(to)}.`;
    });
  });
}

function describe(definition: CredentialDefinition): string {
  const attributes = attributesOf(definition).map(({ name, type, optional, hidden, owner }) => {
    const traits = [type, optional && 'optional', hidden && 'hidden', owner && `owner ${owner}`];
    return `${name} (${traits.filter(Boolean).join(', ')})`;
  });
  const lifetime = formatDuration(validFor(definition), true);
  return `  ${definition.type}, ${definition.scheme ?? 'bbs'}, valid for ${lifetime}: ${attributes.join(', ')}`;
}

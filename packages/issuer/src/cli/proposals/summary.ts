// Says in plain words what a proposal would do, and how far its ceremony is.

import type { CredentialDefinition } from '@quorate/sdk';
import { attributesOf, findDefinition, marksOf, validFor } from '@quorate/sdk/internal/protocol';

import { ownedIn } from '../../ceremony/numbering.js';
import { quorumsOf } from '../../ceremony/quorums.js';
import { numberAmong, signingKey, type IssuerCard } from '../../types/card.js';
import type { CeremonyProgress, Proposal } from '../../types/ceremony.js';
import { formatDuration } from '../config/duration.js';
import { marksBeyond } from '../config/marks.js';
import { clientWarnings, describeMetadata } from './metadata.js';
import { thresholdWarnings } from './quota.js';

export function addressesOf({ url, replicas = [] }: Omit<IssuerCard, 'identity'>): string {
  return [url, ...replicas].join(', ');
}

/** The types that only one side has, or that the two define differently. */
export function differingTypes(
  ours: readonly CredentialDefinition[],
  theirs: readonly CredentialDefinition[] = [],
): string[] {
  const unmatched = [
    ...ours.filter((each) => !isAmong(theirs, each)),
    ...theirs.filter(({ type }) => !findDefinition(ours, type)),
  ];
  return [...new Set(unmatched.map(({ type }) => type))];
}

function isAmong(all: readonly CredentialDefinition[], wanted: CredentialDefinition): boolean {
  const found = findDefinition(all, wanted);
  return found !== undefined && !found.w3c === !wanted.w3c;
}

export async function summarise(proposal: Proposal, self: IssuerCard): Promise<string[]> {
  const { threshold, issuers, credentials = [], retired = [], parent, dealers = [] } = proposal;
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
  const { quorum } = await quorumsOf(proposal);
  const marked = marksBeyond(proposal.selfAsserted, parent);
  const changed = parent ? differingTypes(credentials, parent.credentials) : [];

  return [
    parent
      ? `Resharing of epoch ${parent.epoch}, from ${parent.threshold} of ${old.length} to ${threshold} of ${issuers.length}:`
      : `A new committee, in which any ${threshold} of ${issuers.length} issuers sign:`,
    ...issuers.flatMap(member),
    ...old.flatMap(leaver),
    ...(parent ? [`Public key: ${parent.keys.bbs.publicKey}`] : []),
    `Enrolling an account takes ${quorum} of the ${issuers.length} issuers.`,
    credentials.length > 0 ? 'Credentials:' : 'Credentials: none',
    ...credentials.map((each) => describe(each, proposal)),
    ...(retired.length > 0 ? ['Retired:', ...retired.map((each) => describe(each, proposal))] : []),
    ...describeMetadata(proposal),
    ...(changed.length > 0 ? [`Added, dropped or changed: ${changed.join(', ')}`] : []),
    ...(marked.length > 0 ? [`Marked as self-asserted, for good: ${marked.join(', ')}`] : []),
    ...(parent && marked.length > 0
      ? ['Verifiers learn of that from the new committee file alone.']
      : []),
  ];
}

export async function proposalWarnings(proposal: Proposal): Promise<string[]> {
  const none = proposal.credentials?.length ? [] : ['The committee would issue no credentials.'];
  return [
    ...none,
    ...thresholdWarnings(proposal),
    ...(await enrolmentWarnings(proposal)),
    ...(await dealerWarnings(proposal)),
    ...ownerWarnings(proposal),
    ...clientWarnings(proposal),
  ];
}

async function enrolmentWarnings(proposal: Proposal): Promise<string[]> {
  const [t, n] = [proposal.threshold, proposal.issuers.length];
  if ((await quorumsOf(proposal)).quorum < n) return [];
  return [
    `With ${t} of ${n}, one outage stops enrolment: while any issuer is down, no new account gets a credential. ${t} of ${t + 2} avoids that.`,
  ];
}

async function dealerWarnings({ parent, dealers = [] }: Proposal): Promise<string[]> {
  if (!parent) return [];
  const { safeDealers, holders } = await quorumsOf(parent, dealers.length);
  if (dealers.length < safeDealers) {
    return [
      `With fewer than ${safeDealers} dealers, new members can miss enrolments and charges, so an account may get a second wallet or pass its quota.`,
    ];
  }
  if (dealers.length === parent.issuers.length || holders >= parent.threshold) return [];
  return [
    'With these dealers, corrupt ones could lock accounts until you unenrol them. If the other members are running, name them too in --dealers.',
  ];
}

/** An owner is named by number, so the same definition can come to mean another operator. */
function ownerWarnings({ issuers, credentials = [], parent, transfers = [] }: Proposal): string[] {
  const who = (card: IssuerCard | undefined): string =>
    card ? `${card.url} (key ${card.identity.slice(0, 8)})` : 'nobody';
  return ownedIn(credentials)
    .filter(({ owner }) => transfers.includes(owner))
    .map(
      ({ owner, name, type }) =>
        `${name} of ${type} is transferred. Its owner, issuer ${owner}, was ${who(parent?.issuers[owner - 1])} and will be ${who(issuers[owner - 1])}.`,
    );
}

function describe(definition: CredentialDefinition, proposal: Proposal): string {
  const attributes = attributesOf(definition).map(({ name, type, optional, hidden, owner }) => {
    const traits = [
      type,
      optional && 'optional',
      hidden && 'hidden',
      owner && `owner ${owner}`,
      marksOf(proposal, definition.type).includes(name) && 'self-asserted',
    ];
    return `${name} (${traits.filter(Boolean).join(', ')})`;
  });
  const lifetime = formatDuration(validFor(definition), true);
  const version = definition.version ? ` version ${definition.version}` : '';
  const revocable = definition.revocable ? ', revocable' : '';
  const copy = definition.w3c ? ', with a W3C copy that anyone who has it can show' : '';
  return `  ${definition.type}${version}, ${definition.scheme ?? 'bbs'}${revocable}${copy}, valid for ${lifetime}: ${attributes.join(', ')}`;
}

export function describeProgress({ round, rounds, stage, waitingFor }: CeremonyProgress): string {
  const waiting = waitingFor.length > 0 ? `, waiting for issuer ${waitingFor.join(', ')}` : '';
  return `Round ${round} of ${rounds}, ${stage}${waiting}`;
}

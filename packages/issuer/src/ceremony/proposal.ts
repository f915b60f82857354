// What operators agree on before a ceremony. Only the form is checked here; Rust judges the rest.

import type { CommitteeFile } from '@quorate/sdk';
import { COMMITTEE_VERSION, IDENTITY_BYTES, type PlanFields } from '@quorate/sdk/internal/boundary';
import {
  decodeCommitteeFile,
  decodeMetadata,
  encodeCommitteeFile,
  catalogueFields,
  encodeMetadata,
  type Metadata,
} from '@quorate/sdk/internal/protocol';
import { expectOptions, fromHex, toHex } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import { toCard, type IssuerCard, type Member } from '../types/card.js';
import type { Proposal } from '../types/ceremony.js';
import { issuerModule } from '../wasm.js';
import { checkNames } from './names.js';
import { checkProviders } from './providers.js';
import { checkW3cNames, reservesW3cHeaders } from './w3c.js';

const FIELDS = [
  'threshold',
  'issuers',
  'credentials',
  'retired',
  'selfAsserted',
  'names',
  'providers',
  'parent',
  'dealers',
  'transfers',
];

/** A proposal that Rust has accepted. */
export interface Plan {
  proposal: Proposal;
  /** Covers all of the proposal, in hex. */
  fingerprint: string;
  fields: PlanFields;
  /** The new members, and then the dealers that leave. */
  participants: readonly Member[];
}

export function readCard(value: unknown, name: string): IssuerCard {
  const {
    url,
    replicas = [],
    identity,
  } = expectOptions(value as IssuerCard, name, ['url', 'replicas', 'identity']);
  if (typeof url !== 'string') throw invalid(`${name}.url must be a string.`);
  if (!Array.isArray(replicas) || replicas.some((each) => typeof each !== 'string')) {
    throw invalid(`${name}.replicas must be a list of addresses.`);
  }
  const keys = fromHex(identity, `${name}.identity`);
  if (keys.length !== IDENTITY_BYTES)
    throw invalid(`${name}.identity must have ${2 * IDENTITY_BYTES} hex digits. Copy it again.`);
  return toCard({ url: url.trim(), replicas: replicas.map((each) => each.trim()) }, toHex(keys));
}

export function readCards(cards: unknown): IssuerCard[] {
  if (!Array.isArray(cards)) throw invalid('issuers must be a list.');
  return cards.map((card, index) => readCard(card, `issuers[${index}]`));
}

export function readNumbers(numbers: unknown, name: string): number[] {
  if (!Array.isArray(numbers) || !numbers.every(Number.isInteger))
    throw invalid(`${name} must be a list of issuers' numbers.`);
  return (numbers as number[]).toSorted((a, b) => a - b);
}

/** `ancestors` are trusted certificates before the parent, newest first. */
export function checkProposal(
  value: unknown,
  ancestors: readonly Uint8Array[] = [],
): Promise<Plan> {
  return toPlan(value, COMMITTEE_VERSION, ancestors, ({ names, providers }, proposal) => ({
    ...(names !== undefined && { names: checkNames(names, proposal) }),
    ...(providers !== undefined && { providers: checkProviders(providers, proposal) }),
  }));
}

/** New shares for the same members, dealt by all. The format stays, so whoever read it still can. */
export function planRefresh(parent: CommitteeFile): Promise<Plan> {
  const { version, threshold, issuers, credentials, retired, selfAsserted } = parent;
  const dealers = issuers.map((_, index) => index + 1);
  const proposal = { threshold, issuers, credentials, retired, selfAsserted, parent, dealers };
  // Unchecked, so that no stricter rule of a later release stops a refresh.
  return toPlan(proposal, version, [], () => decodeMetadata(encodeMetadata(parent)));
}

async function toPlan(
  value: unknown,
  version: number,
  ancestors: readonly Uint8Array[],
  metadataOf: (given: Metadata, proposal: Proposal) => Metadata,
): Promise<Plan> {
  const given = expectOptions(value as Proposal, 'the proposal', FIELDS);
  const {
    threshold,
    credentials = [],
    retired = [],
    selfAsserted = {},
    parent,
    dealers,
    transfers = [],
  } = given;
  if (!Number.isInteger(threshold)) throw invalid('threshold must be a whole number.');
  const issuers = readCards(given.issuers);
  const members = issuers.map(({ url, replicas = [], identity }) => ({
    url,
    replicas,
    identity: fromHex(identity),
  }));
  const catalogue = catalogueFields(given);
  checkW3cNames(credentials);

  const proposal: Proposal = structuredClone({
    threshold,
    issuers,
    credentials,
    ...(retired.length > 0 && { retired }),
    ...(Object.keys(selfAsserted).length > 0 && { selfAsserted }),
  });
  const transferred = readNumbers(transfers, 'transfers');
  const certificate =
    parent === undefined ? undefined : await encodeCommitteeFile(issuerModule, parent);
  if (certificate) {
    proposal.parent = await decodeCommitteeFile(issuerModule, certificate);
    proposal.dealers = readNumbers(dealers, 'dealers');
    if (transferred.length > 0) proposal.transfers = transferred;
  } else {
    if (dealers !== undefined) throw invalid('dealers need a parent committee to deal from.');
    if (transferred.length > 0) throw invalid('transfers need a parent committee.');
  }

  const metadata = encodeMetadata(metadataOf(given, proposal));
  Object.assign(proposal, decodeMetadata(metadata));

  const { types } = catalogue.w3c;
  const w3c = { types, reservesHeaders: reservesW3cHeaders(proposal.parent, types) };
  const fields = {
    roster: { version, threshold, members, ...catalogue, metadata, w3c },
    parent: certificate,
    dealers: proposal.dealers ?? [],
    transfers: transferred,
  };
  const checked = await issuerModule.call('planCheck', fields, ancestors);
  // A ceremony runs between the members' first addresses.
  const participants = checked.participants.map(({ url, identity }) => ({ url, identity }));
  return { proposal, fields, fingerprint: toHex(checked.fingerprint), participants };
}

// What operators agree on before a ceremony. Only the shape is checked here; Rust judges the rest.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import {
  decodeCommitteeFile,
  encodeCommitteeFile,
  expectOptions,
  fromHex,
  MAX_ISSUERS,
  Reader,
  toHex,
  writeDefinitions,
  Writer,
} from '@quorate/sdk/internal';

import { issuerArea } from '../engine.js';
import { invalid } from '../errors.js';
import type { Member } from '../mesh/member.js';

const IDENTITY_BYTES = 64;
const FIELDS = ['threshold', 'issuers', 'credentials', 'parent', 'dealers'];

/** What the other issuers and the wallets must know of a node. */
export interface IssuerCard {
  url: string;
  /** The addresses of its further replicas. */
  replicas?: string[];
  /** Its public keys, in hex. */
  identity: string;
}

export interface Proposal {
  /** How many issuers must sign together: from 2 to their number. */
  threshold: number;
  /** The cards of all issuers, at most 32, in the same order for everyone. */
  issuers: readonly IssuerCard[];
  /** The types of credential that the committee issues, the same for everyone. */
  credentials?: readonly CredentialDefinition[] | undefined;
  /** For a resharing, the committee whose keys are passed on. */
  parent?: CommitteeFile | undefined;
  /** For a resharing, the parent's issuers that pass them on: at least its threshold. */
  dealers?: readonly number[] | undefined;
}

/** A proposal that Rust has accepted. */
export interface Plan {
  proposal: Proposal;
  /** Covers all of the proposal, in hex. */
  fingerprint: string;
  encoding: Uint8Array;
  /** The new members, and then the dealers that leave. */
  participants: Member[];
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
  return {
    url: url.trim(),
    ...(replicas.length > 0 && { replicas: replicas.map((each) => each.trim()) }),
    identity: toHex(keys),
  };
}

export async function checkProposal(value: unknown): Promise<Plan> {
  const {
    threshold,
    issuers: cards,
    credentials = [],
    parent,
    dealers,
  } = expectOptions(value as Proposal, 'the proposal', FIELDS);
  if (!Array.isArray(cards)) throw invalid('issuers must be a list.');
  const issuers = cards.map((card, index) => readCard(card, `issuers[${index}]`));
  const writer = new Writer();
  writer.count(threshold).list(issuers, (_, { url, replicas = [], identity }) =>
    writer
      .text(url)
      .list(replicas, (_, replica) => writer.text(replica))
      .array(fromHex(identity)),
  );
  writeDefinitions(writer, credentials);

  const proposal: Proposal = { threshold, issuers, credentials: structuredClone(credentials) };
  if (parent === undefined) {
    if (dealers !== undefined) throw invalid('dealers need a parent committee to deal from.');
    writer.u8(0);
  } else {
    if (!Array.isArray(dealers) || !dealers.every(Number.isInteger))
      throw invalid("dealers must be a list of the parent's issuer numbers.");
    const certificate = encodeCommitteeFile(parent);
    proposal.parent = decodeCommitteeFile(certificate);
    proposal.dealers = (dealers as number[]).toSorted((a, b) => a - b);
    writer
      .u8(1)
      .bytes(certificate)
      .list(proposal.dealers, (_, dealer) => writer.count(dealer));
  }

  const encoding = writer.finish();
  return Reader.whole(await issuerArea.call('planCheck', encoding), (reader) => ({
    proposal,
    encoding,
    fingerprint: toHex(reader.array(32)),
    participants: reader.list(MAX_ISSUERS, () => ({
      url: reader.text(),
      identity: reader.array(IDENTITY_BYTES),
    })),
  }));
}

/** New shares for the same members, dealt by all of them. */
export function refreshOf(parent: CommitteeFile): Proposal {
  const { threshold, issuers, credentials } = parent;
  return { threshold, issuers, credentials, parent, dealers: issuers.map((_, index) => index + 1) };
}

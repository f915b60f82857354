// Converts between the committee file that people handle and the fields of its certificate. Only
// the shape is checked here: Rust has the encoding, and decides whether the contents are valid.

import { attributesOf, findDefinition } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import {
  APPROVAL_BYTES,
  COMMITTEE_VERSION,
  DIGEST_BYTES,
  G2_BYTES,
  IDENTITY_BYTES,
  IDENTITY_KEY_BYTES,
  MAX_FURTHER_REPLICAS,
  MAX_ISSUERS,
  MEMBER_SIGNATURE_BYTES,
  PURPOSES,
  type ApprovalFields,
  type CertificateFields,
  type CommitteeBindings,
  type MemberFields,
  type Purpose,
} from '../generated/types.js';
import { isBytes, isUint32 } from '../runtime/bytes.js';
import { overLimit, QuorateError } from '../runtime/errors.js';
import { parseJson, whyNotJson } from '../runtime/json.js';
import { decodeText, fromHex, toHex } from '../runtime/text.js';
import { catalogueFields, marksOf, toCatalogue, typesOf, type Catalogue } from './catalogue.js';
import {
  decodeMetadata,
  encodeMetadata,
  type DisplayNames,
  type Metadata,
  type Provider,
} from './metadata.js';

const FIELDS = [
  'version',
  'epoch',
  'parent',
  'threshold',
  'issuers',
  'credentials',
  'keys',
  'signatures',
  'approvals',
];
/** Version 1 lacks these. Only a refresh of such a file still makes one. */
const ANNEX_FIELDS = ['retired', 'selfAsserted', 'reservesW3cHeaders', 'names', 'providers'];
export const MAX_FILE_LENGTH = 1 << 20;
/** 80 KiB of definitions hold 9,000 attributes, each with up to five values and a mark. */
const JSON_LIMITS = { length: MAX_FILE_LENGTH, depth: 8, values: 1 << 16 };

/** The public result of a ceremony, signed by every issuer. Keys and signatures are in hex. */
export interface CommitteeFile {
  /** The version of this format. */
  version: number;
  /** Which sharing of the keys this is, rising from 1. Numbers may be skipped. */
  epoch: number;
  /** The digest of the epoch before, if there is one. */
  parent?: string;
  /** How many issuers it takes to sign. */
  threshold: number;
  /** The issuers, numbered from 1 in this order. `replicas` are further addresses of one. */
  issuers: { url: string; replicas?: string[]; identity: string }[];
  /** The types of credential that it issues. */
  credentials: CredentialDefinition[];
  /** The types and versions that it issues no longer. Their names keep these definitions for good. */
  retired?: CredentialDefinition[];
  /** By type, the attributes that no issuer checks, besides the `hidden` ones. A mark stays for good. */
  selfAsserted?: Record<string, string[]>;
  /** Whether the BBS key has always refused raw messages under the headers of W3C credentials. */
  reservesW3cHeaders?: boolean;
  /** What people are shown in place of keys and identifiers. */
  names?: DisplayNames;
  /** Where holders sign in. */
  providers?: Provider[];
  /** For each scheme and for the VRF, its public key and each issuer's public share of it. */
  keys: Record<Purpose, { publicKey: string; shares: string[] }>;
  /** Each issuer's signature on all of the above. */
  signatures: string[];
  /** With a parent, the consent of its issuers, by their numbers there. */
  approvals?: { issuer: number; signature: string }[];
}

/** A module or a thread with the bindings that wallets and issuers both have. */
export interface CommitteeWasm {
  call<Name extends keyof CommitteeBindings>(
    name: Name,
    ...args: Parameters<CommitteeBindings[Name]>
  ): Promise<ReturnType<CommitteeBindings[Name]>>;
}

/** The half of an identity that names its operator. The other half is renewed in each epoch. */
export function signingKey(identity: string): string {
  return identity.slice(0, 2 * IDENTITY_KEY_BYTES);
}

/** The attributes of a type whose values nobody vouches for: the hidden and the marked ones. */
export function selfAssertedOf(file: Catalogue, type: string): string[] {
  const definition = findDefinition(typesOf(file), type);
  const marked = marksOf(file, type);
  return (definition ? attributesOf(definition) : [])
    .filter(({ name, hidden }) => hidden || marked.includes(name))
    .map(({ name }) => name);
}

/** The certificate for a committee file, given as a value, as JSON text or as that text's bytes. */
export async function encodeCommitteeFile(wasm: CommitteeWasm, file: unknown): Promise<Uint8Array> {
  return wasm.call('certificateEncode', certificateFields(file));
}

/** The committee file for a certificate, which it does not check. */
export async function decodeCommitteeFile(
  wasm: CommitteeWasm,
  certificate: Uint8Array,
): Promise<CommitteeFile> {
  return toCommitteeFile(await wasm.call('certificateDecode', certificate));
}

export function certificateFields(file: unknown): CertificateFields {
  const value = typeof file === 'string' || isBytes(file) ? parseFile(file) : file;
  // The version comes first, since another version may have other fields.
  const version = checkVersion(integer(record(value, 'its top level').version, 'version'));
  const known = version > 1 ? [...FIELDS, ...ANNEX_FIELDS] : FIELDS;
  const fields = record(value, 'its top level', known);
  const members = list(fields.issuers, 'issuers', MAX_ISSUERS, 'issuers', readIssuer);
  const forEachIssuer = (value: unknown, field: string, length: number): Uint8Array[] => {
    if (Array.isArray(value) && value.length === members.length)
      return Array.from(value, (item, index) => hex(item, `${field}[${index}]`, length));
    throw wrong(field, value, `a list of ${members.length} entries, one for each issuer`);
  };
  const { parent, approvals } = fields;
  if (parent === undefined && approvals !== undefined)
    throw refused('it has approvals but no parent');
  return {
    epoch: integer(fields.epoch, 'epoch'),
    parent: parent === undefined ? undefined : hex(parent, 'parent', DIGEST_BYTES),
    roster: {
      version,
      threshold: integer(fields.threshold, 'threshold'),
      members,
      ...readCatalogue(fields),
      metadata: readMetadata(fields),
    },
    keys: PURPOSES.map((purpose) => {
      const [key, field] = [record(fields.keys, 'keys', PURPOSES)[purpose], `keys.${purpose}`];
      const { publicKey, shares } = record(key, field, ['publicKey', 'shares']);
      return {
        publicKey: hex(publicKey, `${field}.publicKey`, G2_BYTES),
        shares: forEachIssuer(shares, `${field}.shares`, G2_BYTES),
      };
    }),
    signatures: forEachIssuer(fields.signatures, 'signatures', MEMBER_SIGNATURE_BYTES),
    approvals:
      parent === undefined
        ? []
        : list(approvals, 'approvals', MAX_ISSUERS, 'approvals', readApproval),
  };
}

export function toCommitteeFile(fields: CertificateFields): CommitteeFile {
  const { epoch, parent, roster } = fields;
  const issuers = roster.members.map(({ url, replicas, identity }) => ({
    url,
    ...(replicas.length > 0 && { replicas: [...replicas] }),
    identity: toHex(identity),
  }));
  const keys = fields.keys.map(({ publicKey, shares }, index) => [
    PURPOSES[index],
    { publicKey: toHex(publicKey), shares: shares.map(toHex) },
  ]);
  const approvals = fields.approvals.map((each) => ({ ...each, signature: toHex(each.signature) }));
  return {
    version: roster.version,
    epoch,
    ...(parent && { parent: toHex(parent) }),
    threshold: roster.threshold,
    issuers,
    ...toCatalogue(roster),
    ...decodeMetadata(roster.metadata),
    keys: Object.fromEntries(keys) as CommitteeFile['keys'],
    signatures: fields.signatures.map(toHex),
    ...(parent && { approvals }),
  };
}

function readIssuer(issuer: unknown, field: string): MemberFields {
  const { url, replicas = [], identity } = record(issuer, field, ['url', 'replicas', 'identity']);
  return {
    url: address(url, `${field}.url`),
    replicas: list(replicas, `${field}.replicas`, MAX_FURTHER_REPLICAS, 'addresses', address),
    identity: hex(identity, `${field}.identity`, IDENTITY_BYTES),
  };
}

function readApproval(approval: unknown, field: string): ApprovalFields {
  const { issuer, signature } = record(approval, field, ['issuer', 'signature']);
  return {
    issuer: integer(issuer, `${field}.issuer`),
    signature: hex(signature, `${field}.signature`, APPROVAL_BYTES),
  };
}

function readCatalogue(fields: Catalogue): ReturnType<typeof catalogueFields> {
  if (fields.credentials === undefined) throw wrong('credentials', undefined, 'a list');
  try {
    return catalogueFields(fields);
  } catch (error) {
    throw refused(`in its types, ${(error as QuorateError).message.replace(/\.$/, '')}`);
  }
}

function readMetadata(fields: Metadata): string {
  try {
    return encodeMetadata(fields);
  } catch {
    throw refused('its names and providers are too long, or are not plain JSON');
  }
}

function parseFile(source: string | Uint8Array): unknown {
  if (source.length > JSON_LIMITS.length)
    throw overLimit('The committee file is larger than 1 MiB. Check that it is the right file.');
  const text = typeof source === 'string' ? source : decodeText(source);
  const value = parseJson(text, JSON_LIMITS, 'The committee file');
  if (value !== undefined) return value;
  const message = `The committee file is not JSON of that format. ${whyNotJson(text, JSON_LIMITS)}`;
  throw new QuorateError('invalid-committee', message);
}

function checkVersion(version: number): number {
  if (version >= 1 && version <= COMMITTEE_VERSION) return version;
  const message = `The committee file has version ${version}, and this release reads versions 1 to ${COMMITTEE_VERSION}. Update @quorate/sdk.`;
  throw new QuorateError('unsupported-version', message);
}

/** With `known`, refuses any other field: the signatures would not cover it. */
function record(value: unknown, field: string, known?: readonly string[]): Record<string, unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw wrong(field, value, 'an object');
  }
  const extra = known && Object.keys(value).find((key) => !known.includes(key));
  if (extra !== undefined) {
    throw refused(`${field} has the unknown field ${JSON.stringify(extra.slice(0, 40))}`);
  }
  return value as Record<string, unknown>;
}

function list<T>(
  value: unknown,
  field: string,
  limit: number,
  items: string,
  read: (item: unknown, field: string) => T,
): T[] {
  if (!Array.isArray(value) || value.length > limit)
    throw wrong(field, value, `a list of at most ${limit} ${items}`);
  return Array.from(value, (item, index) => read(item, `${field}[${index}]`));
}

function integer(value: unknown, field: string): number {
  if (isUint32(value)) return value;
  throw wrong(field, value, 'a whole number');
}

function address(value: unknown, field: string): string {
  if (typeof value === 'string') return value.trim();
  throw wrong(field, value, 'a string');
}

function hex(value: unknown, field: string, length: number): Uint8Array {
  const digits = typeof value === 'string' ? value.trim() : '';
  if (digits.length === 2 * length && /^[0-9a-f]+$/i.test(digits)) return fromHex(digits);
  throw wrong(field, value, `a string of ${2 * length} hex digits`);
}

function wrong(field: string, value: unknown, wanted: string): QuorateError {
  return refused(value === undefined ? `${field} is missing` : `${field} must be ${wanted}`);
}

function refused(fault: string): QuorateError {
  const message = `The committee file is refused: ${fault}. Get an unchanged copy from the committee's operators.`;
  return new QuorateError('invalid-committee', message);
}

// Converts between the committee file that people handle and the certificate that Rust checks.
// Only the shape is checked here: `committeeOpen` decides whether the contents are valid.

import { isBytes } from '../runtime/bytes.js';
import { decodeText, fromHex, toHex } from '../runtime/text.js';
import {
  attributesOf,
  findDefinition,
  readDefinition,
  writeDefinitions,
} from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';
import { parseJson, whyNotJson } from '../runtime/json.js';
import { Reader, Writer } from '../runtime/wire.js';
import { marksOf, readAnnex, typesOf, writeAnnex, type Catalogue } from './annex.js';
import { MAX_ISSUERS } from './frames.js';

/** Version 1 has no annex. Only a refresh of such a file still makes one. */
export const COMMITTEE_VERSION = 2;
/** In the order of the certificate. */
const PURPOSES = ['bbs', 'bbs-plus', 'vrf'] as const;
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
const ANNEX_FIELDS = ['retired', 'selfAsserted'];
const MAX_REPLICAS = 7;
/** 80 KiB of definitions hold 9,000 attributes, each with up to five values and a mark. */
const JSON_LIMITS = { length: 1 << 20, depth: 8, values: 1 << 16 };
const MAX_INTEGER = 0xffff_ffff;
const IDENTITY_BYTES = 64;
const POINT_BYTES = 96;
const SIGNATURE_BYTES = 128;
const DIGEST_BYTES = 32;
const APPROVAL_BYTES = 64;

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
  /** The types that it issues no longer. Their names keep these definitions for good. */
  retired?: CredentialDefinition[];
  /** By type, the attributes that no issuer checks, besides the `hidden` ones. A mark stays for good. */
  selfAsserted?: Record<string, string[]>;
  /** For each scheme and for the VRF, its public key and each issuer's public share of it. */
  keys: Record<(typeof PURPOSES)[number], { publicKey: string; shares: string[] }>;
  /** Each issuer's signature on all of the above. */
  signatures: string[];
  /** With a parent, the consent of its issuers, by their numbers there. */
  approvals?: { issuer: number; signature: string }[];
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
export function encodeCommitteeFile(file: unknown): Uint8Array {
  const value = typeof file === 'string' || isBytes(file) ? parseFile(file) : file;
  // The version comes first, since another version may have other fields.
  const version = checkVersion(integer(record(value, 'its top level').version, 'version'));
  const fields = record(
    value,
    'its top level',
    version > 1 ? [...FIELDS, ...ANNEX_FIELDS] : FIELDS,
  );
  const { epoch, parent, threshold, issuers, credentials, keys, signatures, approvals } = fields;
  if (!Array.isArray(issuers) || issuers.length > MAX_ISSUERS) {
    throw wrong('issuers', issuers, `a list of at most ${MAX_ISSUERS} issuers`);
  }

  const writer = new Writer().u8(version).u32(integer(epoch, 'epoch'));
  if (parent === undefined) writer.u8(0);
  else writer.u8(1).array(hex(parent, 'parent', DIGEST_BYTES));
  writer.count(integer(threshold, 'threshold')).count(issuers.length);
  for (const [index, issuer] of issuers.entries()) writeIssuer(writer, issuer, `issuers[${index}]`);

  const within = (place: string, write: () => unknown): void => {
    try {
      write();
    } catch (error) {
      throw refused(`${place}, ${(error as QuorateError).message.replace(/\.$/, '')}`);
    }
  };
  within('in credentials', () => writeDefinitions(writer, credentials));
  if (version > 1) within('beside credentials', () => writeAnnex(writer, fields));

  const writeEach = (list: unknown, field: string, length: number): void => {
    if (!Array.isArray(list) || list.length !== issuers.length) {
      throw wrong(field, list, `a list of ${issuers.length} entries, one for each issuer`);
    }
    for (const [index, item] of list.entries())
      writer.array(hex(item, `${field}[${index}]`, length));
  };
  const byPurpose = record(keys, 'keys', PURPOSES);
  for (const purpose of PURPOSES) {
    const field = `keys.${purpose}`;
    const { publicKey, shares } = record(byPurpose[purpose], field, ['publicKey', 'shares']);
    writer.array(hex(publicKey, `${field}.publicKey`, POINT_BYTES));
    writeEach(shares, `${field}.shares`, POINT_BYTES);
  }
  writeEach(signatures, 'signatures', SIGNATURE_BYTES);
  if (parent !== undefined) writeApprovals(writer, approvals);
  else if (approvals !== undefined) throw refused('it has approvals but no parent');
  return writer.finish();
}

function writeIssuer(writer: Writer, issuer: unknown, field: string): void {
  const { url, replicas = [], identity } = record(issuer, field, ['url', 'replicas', 'identity']);
  writer.text(address(url, `${field}.url`));
  if (!Array.isArray(replicas) || replicas.length > MAX_REPLICAS) {
    throw wrong(`${field}.replicas`, replicas, `a list of at most ${MAX_REPLICAS} addresses`);
  }
  writer.count(replicas.length);
  for (const [index, replica] of replicas.entries()) {
    writer.text(address(replica, `${field}.replicas[${index}]`));
  }
  writer.array(hex(identity, `${field}.identity`, IDENTITY_BYTES));
}

function writeApprovals(writer: Writer, approvals: unknown): void {
  if (!Array.isArray(approvals) || approvals.length > MAX_ISSUERS) {
    throw wrong('approvals', approvals, `a list of at most ${MAX_ISSUERS} approvals`);
  }
  writer.count(approvals.length);
  for (const [index, approval] of approvals.entries()) {
    const field = `approvals[${index}]`;
    const { issuer, signature } = record(approval, field, ['issuer', 'signature']);
    writer.count(integer(issuer, `${field}.issuer`));
    writer.array(hex(signature, `${field}.signature`, APPROVAL_BYTES));
  }
}

/** The committee file for a certificate. */
export function decodeCommitteeFile(certificate: Uint8Array): CommitteeFile {
  return Reader.whole(certificate, (reader) => {
    const version = checkVersion(reader.u8());
    const epoch = reader.u32();
    const readHex = (length: number): string => toHex(reader.array(length));
    const parent = reader.optional(() => readHex(DIGEST_BYTES));
    const threshold = reader.count();
    const issuers = reader.list(MAX_ISSUERS, () => {
      const url = reader.text();
      const replicas = reader.list(MAX_REPLICAS, () => reader.text());
      return { url, ...(replicas.length > 0 && { replicas }), identity: readHex(IDENTITY_BYTES) };
    });
    const credentials = reader.list(Infinity, readDefinition);
    const annex = version > 1 && readAnnex(reader, credentials);
    const readEach = (length: number): string[] => issuers.map(() => readHex(length));
    const keys = Object.fromEntries(
      PURPOSES.map((purpose) => [
        purpose,
        { publicKey: readHex(POINT_BYTES), shares: readEach(POINT_BYTES) },
      ]),
    ) as CommitteeFile['keys'];
    const signatures = readEach(SIGNATURE_BYTES);
    const contents = { threshold, issuers, credentials, ...annex, keys, signatures };
    if (parent === undefined) return { version, epoch, ...contents };
    const approvals = reader.list(MAX_ISSUERS, () => ({
      issuer: reader.count(),
      signature: readHex(APPROVAL_BYTES),
    }));
    return { version, epoch, parent, ...contents, approvals };
  });
}

function parseFile(source: string | Uint8Array): unknown {
  if (source.length > JSON_LIMITS.length) {
    const message = 'The committee file is larger than 1 MiB. Check that it is the right file.';
    throw new QuorateError('limit-exceeded', message);
  }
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

function integer(value: unknown, field: string): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_INTEGER) {
    return value;
  }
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

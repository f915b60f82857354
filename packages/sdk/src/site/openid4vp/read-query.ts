// Reads the part of DCQL that one card can answer.

import { parseJson } from '../../runtime/json.js';
import { MAX_FRAGMENT } from '../protocol.js';
import { unsupported, unusable } from './faults.js';
import { PROOF, TYPE_PREFIX, type Format } from './protocol.js';

export type Query = { id: string } & (
  | { format: 'quorate'; json: string }
  | { format: 'ldp_vc'; typeValues: string[][]; disclose: string[] }
);

type Fields = Record<string, unknown>;

/** A request of our own format lies four levels down. */
const LIMITS = { length: MAX_FRAGMENT, depth: 10, values: 2 ** 14 };
const ANY_CREDENTIAL = 'https://www.w3.org/2018/credentials#VerifiableCredential';
/** Every derived credential has these. */
const ALWAYS_SHOWN = ['type', 'issuer', 'validUntil', 'credentialSubject/type'];

export function readQuery(text: string, nonce: string): Query {
  const dcql = record(parseJson(text, LIMITS, 'The dcql_query'), 'dcql_query');
  if ('credential_sets' in dcql) throw unsupported('credential_sets');
  const [first, ...more] = list(dcql.credentials, 'credentials');
  if (more.length > 0) throw unsupported('several credential queries');
  const query = record(first, 'credential query');
  const { id, format } = query;
  if (typeof id !== 'string' || !/^[\w-]+$/.test(id)) throw unusable('has no usable query id');
  if (typeof format !== 'string') throw unusable('has no usable format');
  if (format !== 'quorate' && format !== 'ldp_vc') throw unsupported('the format', format);
  for (const part of ['claim_sets', 'trusted_authorities'])
    if (part in query) throw unsupported(part);
  const meta = record(query.meta, 'meta');
  if (format === 'ldp_vc') return { id, format, ...readCopyQuery(query, meta) };

  if ('claims' in query) throw unsupported('claims with the format quorate');
  const request = record(meta.request, 'meta.request');
  if (request.nonce !== nonce) throw unusable('has another nonce than its meta.request');
  return { id, format, json: JSON.stringify(request) };
}

/** Whether a W3C copy of this type has all the types of one of the query's choices. */
export function isOfType(typeValues: string[][], type: string): boolean {
  const own = [ANY_CREDENTIAL, TYPE_PREFIX + type];
  return typeValues.some((all) => all.every((each) => own.includes(each)));
}

/** A site that lists what it can check must have listed what it would get. */
export function expectProofAccepted(metadata: string | undefined, format: Format): void {
  if (metadata === undefined) return;
  const parsed = record(parseJson(metadata, LIMITS, 'The client_metadata'), 'client_metadata');
  if (parsed.vp_formats_supported === undefined) return;
  const terms = record(parsed.vp_formats_supported, 'vp_formats_supported')[format];
  if (terms === undefined) throw unsupported(`vp_formats_supported without ${format}`);
  if (format !== 'ldp_vc') return;
  for (const [name, ours] of Object.entries(PROOF)) {
    const { [name]: accepted = [ours] } = record(terms, 'vp_formats_supported');
    if (!list(accepted, name).includes(ours)) throw unsupported(`${name} without ${ours}`);
  }
}

function readCopyQuery(
  { claims, require_cryptographic_holder_binding: isBound }: Fields,
  meta: Fields,
): { typeValues: string[][]; disclose: string[] } {
  // It is true unless given.
  if (isBound !== false) throw unsupported('require_cryptographic_holder_binding with ldp_vc');
  const typeValues = list(meta.type_values, 'type_values').map((each) => {
    const all = list(each, 'type_values');
    if (all.every((type) => typeof type === 'string')) return all;
    throw unusable('has no usable type_values');
  });
  const names = claims === undefined ? [] : list(claims, 'claims').flatMap(attributeOf);
  return { typeValues, disclose: [...new Set(names)] };
}

function attributeOf(given: unknown): string[] {
  const claim = record(given, 'claim');
  if ('values' in claim) throw unsupported('values in a claim');
  const path = list(claim.path, 'claim path');
  if (path.every((step) => typeof step === 'string')) {
    if (ALWAYS_SHOWN.includes(path.join('/'))) return [];
    if (path.length === 2 && path[0] === 'credentialSubject') return path.slice(1);
  }
  throw unsupported('a claim path other than credentialSubject and one name');
}

function record(value: unknown, name: string): Fields {
  if (typeof value === 'object' && value && !Array.isArray(value)) return value as Fields;
  throw unusable(`has no usable ${name}`);
}

function list(value: unknown, name: string): unknown[] {
  if (Array.isArray(value) && value.length > 0) return value;
  throw unusable(`has no usable ${name}`);
}

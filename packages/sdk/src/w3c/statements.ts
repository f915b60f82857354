// A W3C copy as `bbs-2023` signs it. Its shape is fixed, so its canonical N-Quads are written
// directly, with no JSON-LD processor.

import { base58 } from '@scure/base';

import { expectCopyable } from '../credential/copy.js';
import type { JsonValue } from '../credential/values.js';
import { concat } from '../runtime/bytes.js';
import { fromHex } from '../runtime/text.js';

const RDF_TYPE = '<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>';
const SEC = 'https://w3id.org/security#';
const CRED = 'https://www.w3.org/2018/credentials#';
const XSD = 'http://www.w3.org/2001/XMLSchema#';
/** The multicodec of a public key in G2. */
const KEY_PREFIX = /* @__PURE__ */ Uint8Array.of(0xeb, 0x01);

/** Terms of the W3C's context that an attribute takes over. */
const SCHEMA_TERMS = ['name', 'description'];
/** The others, which would give an attribute another meaning, and a name that breaks other libraries. */
const RESERVED_TERMS = `id type digestMultibase digestSRI mediaType aud cnf exp iat iss jku kid nbf sub x5u
  VerifiableCredential EnvelopedVerifiableCredential VerifiablePresentation EnvelopedVerifiablePresentation
  JsonSchemaCredential JsonSchema BitstringStatusListCredential BitstringStatusList BitstringStatusListEntry
  DataIntegrityProof hasOwnProperty`;

/** What every showing of a copy reveals. */
export interface Terms {
  type: string;
  /** Its BBS key, in hex. */
  committee: string;
  /** In Unix seconds. */
  expires: number;
}

export type Values = Readonly<Record<string, JsonValue>>;

/** Base58 is slow, and one call spells one key many times. */
let last = { committee: '', key: '' };

/** The same as the document spells it. */
export function namesOf({
  type,
  committee,
  expires,
}: Terms): Record<'type' | 'issuer' | 'method' | 'validUntil', string> {
  if (last.committee !== committee)
    last = { committee, key: `z${base58.encode(concat(KEY_PREFIX, fromHex(committee)))}` };
  const { key } = last;
  return {
    type: `urn:quorate:${type}`,
    issuer: `did:key:${key}`,
    method: `did:key:${key}#${key}`,
    validUntil: new Date(expires * 1000).toISOString().replace('.000', ''),
  };
}

export function isUsableName(attribute: string): boolean {
  return !/[:/]/.test(attribute) && !RESERVED_TERMS.split(/\s+/).includes(attribute);
}

/** Attributes in the order of their messages. That is by whole lines, so `a1` precedes `a`. */
function inOrder({ type }: Pick<Terms, 'type'>, attributes: readonly string[]): string[] {
  return [...attributes].sort((a, b) => (predicateOf(type, a) < predicateOf(type, b) ? -1 : 1));
}

/** Where the `shown` attributes stand among the messages. */
export function indexesOf(
  terms: Terms,
  attributes: readonly string[],
  shown: readonly string[],
): number[] {
  return inOrder(terms, attributes).flatMap((name, index) => (shown.includes(name) ? [index] : []));
}

export async function headerOf(terms: Terms): Promise<Uint8Array> {
  const proof = [
    `_:c14n0 ${RDF_TYPE} <${SEC}DataIntegrityProof> .\n`,
    `_:c14n0 <${SEC}cryptosuite> "bbs-2023"^^<${SEC}cryptosuiteString> .\n`,
    `_:c14n0 <${SEC}proofPurpose> <${SEC}assertionMethod> .\n`,
    `_:c14n0 <${SEC}verificationMethod> <${namesOf(terms).method}> .\n`,
  ];
  const mandatory = credentialLines(terms, '_:b0', '_:b1').concat(subjectLine(terms, '_:b1'));
  return concat(...(await Promise.all([hash(proof), hash(mandatory)])));
}

/** One for each value, in order. */
export function messagesOf(terms: Terms, values: Values): Uint8Array[] {
  expectCopyable(values);
  return valueLines(terms, values, '_:b1').map((line) => new TextEncoder().encode(line));
}

/** Whether RDFC-1.0 gives its first label to the credential, and not to its subject, when these values are shown. */
export async function isCredentialFirst(terms: Terms, values: Values): Promise<boolean> {
  const link = credentialLines(terms, '_:z', '_:a')[2] as string;
  const ofSubject = [link, subjectLine(terms, '_:a'), ...valueLines(terms, values, '_:a')];
  const [credential, subject] = await Promise.all([
    hash(credentialLines(terms, '_:a', '_:z').sort()),
    hash(ofSubject.sort()),
  ]);
  const at = credential.findIndex((byte, k) => byte !== subject[k]);
  return (credential[at] as number) < (subject[at] as number);
}

function credentialLines(terms: Terms, credential: string, subject: string): string[] {
  const { type, issuer, validUntil } = namesOf(terms);
  return [
    `${RDF_TYPE} <${CRED}VerifiableCredential>`,
    `${RDF_TYPE} <${type}>`,
    `<${CRED}credentialSubject> ${subject}`,
    `<${CRED}issuer> <${issuer}>`,
    `<${CRED}validUntil> "${validUntil}"^^<${XSD}dateTime>`,
  ].map((rest) => `${credential} ${rest} .\n`);
}

function subjectLine({ type }: Terms, subject: string): string {
  return `${subject} ${RDF_TYPE} <urn:quorate:${type}#Subject> .\n`;
}

function valueLines(terms: Terms, values: Values, subject: string): string[] {
  return inOrder(terms, Object.keys(values)).map(
    (name) => `${subject} ${predicateOf(terms.type, name)} ${literalOf(values[name])} .\n`,
  );
}

function predicateOf(type: string, attribute: string): string {
  const base = SCHEMA_TERMS.includes(attribute) ? 'https://schema.org/' : `urn:quorate:${type}#`;
  return `<${base}${attribute}>`;
}

function literalOf(value: JsonValue | undefined): string {
  if (typeof value !== 'string')
    return `"${value}"^^<${XSD}${typeof value === 'number' ? 'integer' : 'boolean'}>`;
  // JSON escapes the same characters, but for DEL, and writes its hex digits in lower case.
  return JSON.stringify(value).replace(/\\u(.{4})|\\.|\x7f/g, (escape, digits?: string) =>
    escape === '\x7f' ? '\\u007F' : digits ? `\\u${digits.toUpperCase()}` : escape,
  );
}

async function hash(lines: readonly string[]): Promise<Uint8Array> {
  const bytes = new TextEncoder().encode(lines.join(''));
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
}

// Checks a derived credential by building the one document that it may be.

import canonicalize from 'canonicalize';

import { attributesOf, findDefinition, quote, unknownType } from '../credential/definition.js';
import type { Attributes, CredentialDefinition } from '../credential/types.js';
import {
  decodeValues,
  unknownAttribute,
  valuesFromJson,
  valuesToJson,
} from '../credential/values.js';
import { MAX_ATTRIBUTES } from '../generated/types.js';
import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { expectList } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { copyJson } from '../runtime/json.js';
import { fromHex } from '../runtime/text.js';
import { verifyProof } from '../signatures/operations.js';
import type { TrustedSchema } from '../verifier/trust.js';
import type { Verifier, VerifierOptions } from '../verifier/verifier.js';
import { derivedDocument, proofIn, type W3cCredential } from './document.js';
import { expectPresentationHeader } from './presentation-header.js';
import { headerOf, indexesOf, messagesOf, namesOf } from './statements.js';
import { trustedCopies } from './trusted.js';

/** An issuer signs 1 MiB of values at most, and JSON may escape each byte as six characters. */
const JSON_LIMITS = { length: 7 * 2 ** 20, depth: 4, values: MAX_ATTRIBUTES + 64 };
/** A BBS proof has these bytes, and more for each message that it hides. */
const [PROOF_BYTES, HIDDEN_BYTES] = [272, 32];

/** The options of `verifyW3c`. */
export interface VerifyW3cOptions extends AbortOptions {
  /** Committee files, as `new Verifier` takes them. Or a verifier, whose `refresh` then counts here too. */
  trust: VerifierOptions['trust'] | Verifier;
  /** A derived credential, as an object or JSON text. */
  credential: unknown;
  /** The challenge that you made for this visitor, as bytes or text. */
  presentationHeader: Uint8Array | string;
  /** The attributes that must be disclosed, and no others. Unless given, the holder chooses, and may disclose none. */
  disclose?: readonly string[] | undefined;
  /** The one type to accept. It is needed where the disclosed attributes could be of several. */
  type?: string | CredentialDefinition | undefined;
}

/**
 * Gives the disclosed attributes of a derived credential, if a trusted committee signed it, it has not
 * expired, and it was derived for this `presentationHeader`.
 *
 * @throws `malformed`, `limit-exceeded`, `untrusted-committee`, `unknown-type`, `invalid-attribute`, `expired`,
 * `invalid-presentation` or `invalid-proof`.
 */
export async function verifyW3c(options: VerifyW3cOptions): Promise<Attributes> {
  const known = ['credential', 'trust', 'presentationHeader', 'disclose', 'type'];
  const { trust, disclose, type, signal } = expectAbortable(options, known);
  const presentationHeader = expectPresentationHeader(options.presentationHeader);
  const trusted = ofType(await abortable(trustedCopies(trust), signal), type);
  const given = readDocument(options.credential);
  const proof = await proofIn(given.proof.proofValue);
  const subject = given.credentialSubject;
  const shown = Object.keys(subject).filter((name) => name !== 'type');
  if (disclose !== undefined) expectDisclosed(shown, disclose);
  const count = shown.length + (proof.length - PROOF_BYTES) / HIDDEN_BYTES;
  const { definition, committee } = schemaOf(given, trusted, count);

  const all = attributesOf(definition);
  const attributes = shown.map((name) => {
    const attribute = all.find((each) => each.name === name);
    if (attribute) return attribute;
    throw unknownAttribute(name, all);
  });
  const encodings = valuesFromJson(attributes, subject);
  const values = valuesToJson(attributes, encodings);
  const terms = { type: definition.type, committee, expires: expiryOf(given) };
  const indexes = indexesOf(terms, Object.keys(definition.attributes), shown);
  const [built, header] = await Promise.all([
    derivedDocument(terms, values, { proof, indexes, presentationHeader }),
    headerOf(terms),
  ]);
  expectSame(given, built);

  const messages = messagesOf(terms, values);
  const disclosed = new Map(indexes.map((index, k) => [index, messages[k] as Uint8Array]));
  const signed = { publicKey: fromHex(committee), header, disclosed };
  if (!(await abortable(verifyProof('bbs', { ...signed, proof, presentationHeader }), signal)))
    throw falseProof();
  expectUnambiguous(definition.type, shown, trusted);
  return decodeValues(attributes, encodings);
}

function ofType(trusted: TrustedSchema[], type: VerifyW3cOptions['type']): TrustedSchema[] {
  if (type === undefined) return trusted;
  const definitions = trusted.map(({ definition }) => definition);
  const found = findDefinition(definitions, type);
  if (found) return trusted.filter(({ definition }) => definition.type === found.type);
  throw unknownType(type, definitions, 'No trusted committee issues W3C copies of', 'They issue');
}

function expectDisclosed(shown: string[], disclose: readonly string[]): void {
  expectList(MAX_ATTRIBUTES, disclose, 'disclose', 'attributes');
  const name = [...shown, ...disclose].find(
    (each) => shown.includes(each) !== disclose.includes(each),
  );
  if (name === undefined) return;
  const fault = shown.includes(name) ? 'was not asked for' : 'is not disclosed';
  throw new QuorateError('invalid-presentation', `The attribute ${quote(name)} ${fault}.`);
}

function readDocument(given: unknown): W3cCredential {
  const document = Object(copyJson(given, JSON_LIMITS, 'The credential')) as W3cCredential;
  const { proof, credentialSubject } = document as Partial<W3cCredential>;
  if (!proof || !credentialSubject || typeof credentialSubject !== 'object')
    throw new QuorateError(
      'malformed',
      'The credential must be JSON with a credentialSubject and a proof. Take it out of any presentation.',
    );
  if (proof.cryptosuite === 'bbs-2023') return document;
  const message = `The credential's cryptosuite is ${quote(proof.cryptosuite)}, and only one proof of bbs-2023 is supported.`;
  throw new QuorateError('malformed', message);
}

/** Each version of a type has the attributes of those before it, so their `count` settles the indexes. */
function schemaOf(
  { issuer, type }: W3cCredential,
  trusted: TrustedSchema[],
  count: number,
): TrustedSchema {
  const named = trusted.map((schema) => ({
    schema,
    ...namesOf({ type: schema.definition.type, committee: schema.committee, expires: 0 }),
  }));
  const ofIssuer = named.filter((each) => each.issuer === issuer);
  if (ofIssuer.length === 0)
    throw new QuorateError(
      'untrusted-committee',
      "The credential's issuer is not trusted for this.",
    );
  const versions = ofIssuer.filter((each) => Array.isArray(type) && type.includes(each.type));
  const found = versions.find(({ schema }) => attributesOf(schema.definition).length === count);
  if (found) return found.schema;
  const what = versions.length > 0 ? 'a version of its type that trust lacks' : 'another type';
  throw new QuorateError('unknown-type', `The credential is of ${what}.`);
}

function expiryOf({ validUntil }: W3cCredential): number {
  const expires = typeof validUntil === 'string' ? Date.parse(validUntil) : NaN;
  if (expires > Date.now()) return Math.floor(expires / 1000);
  if (Number.isNaN(expires))
    throw new QuorateError('malformed', 'The credential has no validUntil.');
  throw new QuorateError('expired', 'The credential has expired.');
}

/** Under another `@context`, a holder could swap two attributes and keep the proof. */
function expectSame(given: W3cCredential, built: W3cCredential): void {
  const [theirs, ours] = [given, built].map(
    ({ proof: { proofValue: _, ...proof }, ...rest }): Record<string, unknown> => ({
      ...rest,
      proof,
    }),
  ) as [Record<string, unknown>, Record<string, unknown>];
  const field = Object.keys({ ...ours, ...theirs }).find(
    (name) => !Object.hasOwn(ours, name) || !isEqual(theirs[name], ours[name]),
  );
  if (field !== undefined)
    throw new QuorateError(
      'invalid-presentation',
      `The credential's ${quote(field)} is not as its issuers write it.`,
    );
  if (given.proof.proofValue !== built.proof.proofValue) throw falseProof();
}

function isEqual(theirs: unknown, ours: unknown): boolean {
  try {
    return canonicalize(theirs) === canonicalize(ours);
  } catch {
    // It has half a character, or an infinite number.
    return false;
  }
}

/** The result does not name the type, so its attributes must. */
function expectUnambiguous(type: string, shown: string[], trusted: TrustedSchema[]): void {
  const other = trusted.find(
    ({ definition }) =>
      definition.type !== type && shown.every((name) => Object.hasOwn(definition.attributes, name)),
  );
  if (other)
    throw invalid(
      `Both "${type}" and "${other.definition.type}" could disclose this. Pass the type that you accept.`,
    );
}

function falseProof(): QuorateError {
  const message = "The credential's proof is false, or was made for another presentationHeader.";
  return new QuorateError('invalid-proof', message);
}

// Converts between a definition and its encoding. Only the shape is checked here: Rust checks the
// rest when a committee takes the definition on.

import { equalBytes, expectOptions } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { schemeCode, SCHEMES } from '../signatures/arguments.js';
import { Writer, type Reader } from '../runtime/wire.js';
import type {
  AttributeOptions,
  AttributeSpecs,
  AttributeType,
  CredentialDefinition,
} from './types.js';

/** In the order of their tags, from 1. */
export const TYPES = ['string', 'integer', 'boolean', 'date', 'bytes'] as const;
export const MAX_ATTRIBUTES = 128;
const MAX_DEFINITIONS = 64;
const MAX_UNSEEN_NUMBERS = 16;
const MAX_NAME_LENGTH = 128;
const YEAR = 365 * 24 * 3600;
const MAX_VALIDITY = 100 * 365.25 * 24 * 3600;
const NAME = /^[A-Za-z][\w.:/-]*$/;

export interface Attribute {
  name: string;
  type: AttributeType;
  optional: boolean;
  hidden: boolean;
  owner: number | undefined;
}

/**
 * Describes a type of credential, for issuers to offer and for TypeScript to check attributes by.
 *
 * @throws `invalid-argument` or `limit-exceeded`, naming the attribute at fault.
 */
export function defineCredential<const S extends AttributeSpecs>(
  definition: CredentialDefinition<S>,
): CredentialDefinition<S> {
  writeDefinition(new Writer(), definition);
  return JSON.parse(JSON.stringify(definition)) as CredentialDefinition<S>;
}

export function validFor({ validFor = YEAR }: CredentialDefinition): number {
  return validFor;
}

/** The attributes in canonical order, which is by name. */
export function attributesOf({ type, attributes }: CredentialDefinition): Attribute[] {
  const names = Object.keys(expectOptions(attributes, `The attributes of ${quote(type)}`)).sort();
  if (names.length > MAX_ATTRIBUTES)
    throw overLimit(`A credential has at most ${MAX_ATTRIBUTES} attributes.`);
  return names.map((name) => {
    const spec = attributes[expectName(name)];
    const given = (typeof spec === 'string' ? { type: spec } : spec) as AttributeOptions;
    const known = ['type', 'optional', 'hidden', 'owner'];
    const {
      type,
      optional = false,
      hidden = false,
      owner,
    } = expectOptions(given, quote(name), known);
    if (!TYPES.includes(type))
      throw invalid(`The type of "${name}" must be one of: ${TYPES.join(', ')}.`);
    if (typeof optional !== 'boolean' || typeof hidden !== 'boolean') {
      throw invalid(`optional and hidden of "${name}" must be true or false.`);
    }
    if (owner !== undefined && !isCount(owner))
      throw invalid(`The owner of "${name}" must be an issuer's number.`);
    return { name, type, optional, hidden, owner };
  });
}

export function writeDefinition(writer: Writer, definition: CredentialDefinition): Writer {
  const { type, scheme } = expectOptions(definition, 'A definition', [
    'type',
    'attributes',
    'validFor',
    'scheme',
  ]);
  const seconds = validFor(definition);
  const range = 'validFor must be whole seconds, from 1 to 100 years.';
  if (Number.isInteger(seconds) && seconds > MAX_VALIDITY) throw overLimit(range);
  if (!isCount(seconds)) throw invalid(range);
  writer.text(expectName(type)).u8(schemeCode(scheme)).u32(seconds);
  const attributes = attributesOf(definition);
  const unseen = attributes.filter(
    ({ type, hidden, owner }) => (type === 'integer' || type === 'date') && (hidden || owner),
  );
  if (unseen.length > MAX_UNSEEN_NUMBERS)
    throw overLimit(`At most ${MAX_UNSEEN_NUMBERS} integers and dates may be hidden or owned.`);
  return writer.list(attributes, (_, { name, type, optional, hidden, owner }) => {
    writer
      .text(name)
      .u8(1 + TYPES.indexOf(type))
      .flag(optional)
      .flag(hidden);
    writer.optional(owner, (_, issuer) => writer.count(issuer));
  });
}

/** A committee's definitions, in canonical order, which is by type. */
export function writeDefinitions(writer: Writer, definitions: unknown): Writer {
  if (!Array.isArray(definitions) || definitions.length > MAX_DEFINITIONS) {
    const refuse = Array.isArray(definitions) ? overLimit : invalid;
    throw refuse(`credentials must be a list of at most ${MAX_DEFINITIONS} definitions.`);
  }
  const name = (definition: CredentialDefinition): string =>
    expectOptions(definition, 'A definition').type;
  const sorted = [...(definitions as CredentialDefinition[])].sort((a, b) =>
    name(a) < name(b) ? -1 : 1,
  );
  return writer.list(sorted, writeDefinition);
}

/** Reads an encoding that Rust has checked. */
export function readDefinition(reader: Reader): CredentialDefinition {
  const [type, scheme, validFor] = [reader.text(), SCHEMES[reader.u8()], reader.u32()];
  const entries = reader.list(MAX_ATTRIBUTES, (): [string, AttributeType | AttributeOptions] => {
    const [name, type] = [reader.text(), TYPES[reader.u8() - 1] as AttributeType];
    const [optional, hidden, owner] = [
      reader.flag(),
      reader.flag(),
      reader.optional(() => reader.count()),
    ];
    const options = {
      ...(optional && { optional }),
      ...(hidden && { hidden }),
      ...(owner && { owner }),
    };
    return [name, Object.keys(options).length === 0 ? type : { type, ...options }];
  });
  return { type, scheme, validFor, attributes: Object.fromEntries(entries) };
}

/** The definition among `offered` for a type's name, or equal to a given definition. */
export function findDefinition(
  offered: readonly CredentialDefinition[],
  wanted: string | CredentialDefinition,
): CredentialDefinition | undefined {
  const type = typeName(wanted);
  const named = offered.filter((each) => each.type === type);
  if (typeof wanted === 'string') return named[0];
  const encode = (definition: CredentialDefinition): Uint8Array =>
    writeDefinition(new Writer(), definition).finish();
  const encoding = encode(wanted);
  return named.find((each) => equalBytes(encode(each), encoding));
}

function typeName(wanted: string | CredentialDefinition | undefined): string {
  const type = typeof wanted === 'string' ? wanted : wanted?.type;
  if (typeof type === 'string') return type;
  throw invalid("type must be a credential type's name, or its definition.");
}

/** Says why `findDefinition` found nothing. */
export function unknownType(
  wanted: string | CredentialDefinition,
  offered: readonly CredentialDefinition[],
  lacks = 'The committee issues no',
  has = 'It issues',
): QuorateError {
  const type = typeName(wanted);
  const types = [...new Set(offered.map(({ type }) => type))];
  const message = types.includes(type)
    ? `The committee defines ${quote(type)} differently. Use the definition in its committee file.`
    : `${lacks} ${quote(type)}. ${has}: ${types.join(', ') || 'nothing'}.`;
  return new QuorateError('unknown-type', message);
}

/** A name from anywhere, safe to put in a message. */
export function quote(name: unknown): string {
  return JSON.stringify(typeof name === 'string' ? name.slice(0, 128) : typeof name);
}

function expectName(name: unknown): string {
  const isLong = typeof name === 'string' && name.length > MAX_NAME_LENGTH;
  if (typeof name === 'string' && !isLong && NAME.test(name)) return name;
  throw (isLong ? overLimit : invalid)(
    `The name ${quote(name)} must be an ASCII letter, then up to 127 letters, digits or _ - . : /`,
  );
}

function isCount(value: unknown): boolean {
  return typeof value === 'number' && Number.isInteger(value) && value >= 1 && value < 2 ** 32;
}

function overLimit(message: string): QuorateError {
  return new QuorateError('limit-exceeded', message);
}

function invalid(message: string): QuorateError {
  return new QuorateError('invalid-argument', message);
}

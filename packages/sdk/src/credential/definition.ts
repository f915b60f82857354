// Converts between a definition and its fields. Only the shape is checked here, so that a mistake
// shows at once: Rust checks everything when a committee takes the definition on.

import {
  ATTRIBUTE_TYPES,
  MAX_ATTRIBUTES,
  MAX_ISSUED_TYPES,
  MAX_NAME_BYTES,
  MAX_TYPE_VERSION,
  MAX_UNSEEN_NUMBERS,
  MAX_VALIDITY,
  NAME_PUNCTUATION,
  REVOCABLE_BIT,
  SCHEMES,
  type Attribute,
  type DefinitionFields,
} from '../generated/types.js';
import { expectFlag, expectList, expectOptions, isUint32 } from '../runtime/bytes.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';
import { expectScheme } from '../signatures/arguments.js';
import type { AttributeOptions, AttributeSpecs, CredentialDefinition } from './types.js';

export type { Attribute };

const YEAR = 365 * 24 * 3600;

/**
 * Describes a type of credential, for issuers to offer and for TypeScript to check attributes by.
 *
 * @throws `invalid-argument` or `limit-exceeded`, naming the attribute at fault.
 */
export function defineCredential<const S extends AttributeSpecs>(
  definition: CredentialDefinition<S>,
): CredentialDefinition<S> {
  definitionFields(definition);
  return JSON.parse(JSON.stringify(definition)) as CredentialDefinition<S>;
}

export function validFor({ validFor = YEAR }: CredentialDefinition): number {
  return validFor;
}

export function versionOf({ version = 1 }: { version?: number | undefined }): number {
  return version;
}

/** The field `version`, where it is not the default. */
export function laterVersion(of: { version?: number | undefined }): { version?: number } {
  return versionOf(of) > 1 ? { version: versionOf(of) } : {};
}

/** Tells one version of a type from the others, as its encoding does. */
export function nameOf(definition: CredentialDefinition): string {
  return versionOf(definition) > 1 ? `${definition.type}@${definition.version}` : definition.type;
}

/** The attributes in canonical order, which is by name. */
export function attributesOf({ type, attributes }: CredentialDefinition): Attribute[] {
  const names = Object.keys(expectOptions(attributes, `The attributes of ${quote(type)}`)).sort();
  if (names.length > MAX_ATTRIBUTES)
    throw overLimit(`A credential has at most ${MAX_ATTRIBUTES} attributes.`);
  return names.map((name) => {
    const spec = attributes[expectName(name)];
    const given = (typeof spec === 'string' ? { type: spec } : spec) as AttributeOptions;
    expectOptions(given, quote(name), ['type', 'optional', 'hidden', 'owner']);
    const { type, optional = false, hidden = false, owner } = given;
    if (!ATTRIBUTE_TYPES.includes(type))
      throw invalid(`The type of "${name}" must be one of: ${ATTRIBUTE_TYPES.join(', ')}.`);
    if (typeof optional !== 'boolean' || typeof hidden !== 'boolean')
      throw invalid(`optional and hidden of "${name}" must be true or false.`);
    if (owner !== undefined && !isCount(owner))
      throw invalid(`The owner of "${name}" must be an issuer's number.`);
    return { name, type, optional, hidden, owner };
  });
}

export function definitionFields(definition: CredentialDefinition): DefinitionFields {
  const known = ['type', 'version', 'attributes', 'validFor', 'scheme', 'revocable', 'w3c'];
  const { type, scheme, revocable, w3c } = expectOptions(definition, 'A definition', known);
  const seconds = validFor(definition);
  const range = 'validFor must be whole seconds, from 1 to 100 years.';
  if (Number.isInteger(seconds) && seconds > MAX_VALIDITY) throw overLimit(range);
  if (!isCount(seconds)) throw invalid(range);
  expectName(type);
  if (!isCount(versionOf(definition)) || versionOf(definition) > MAX_TYPE_VERSION)
    throw invalid(`version must be a whole number from 1 to ${MAX_TYPE_VERSION}.`);
  expectFlag(w3c, 'w3c');
  const bit = expectFlag(revocable, 'revocable') ? REVOCABLE_BIT : 0;
  const key = SCHEMES.indexOf(expectScheme(scheme)) + bit;
  const heading = { name: nameOf(definition), key, validFor: seconds };
  const attributes = attributesOf(definition);
  const unseen = attributes.filter(
    ({ type, hidden, owner }) => (type === 'integer' || type === 'date') && (hidden || owner),
  );
  if (unseen.length > MAX_UNSEEN_NUMBERS)
    throw overLimit(`At most ${MAX_UNSEEN_NUMBERS} integers and dates may be hidden or owned.`);
  return { ...heading, attributes };
}

/** A committee's definitions, in canonical order, which is by type. */
export function expectDefinitions(
  definitions: unknown,
  name = 'credentials',
  limit = MAX_ISSUED_TYPES,
): DefinitionFields[] {
  const list = expectList(limit, definitions, name, 'definitions') as CredentialDefinition[];
  return Array.from(list, definitionFields).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** In its shortest form. */
export function toDefinition(fields: DefinitionFields): CredentialDefinition {
  const { name, key, validFor, attributes } = fields;
  const entries = attributes.map(({ name, type, optional, hidden, owner }) => {
    const options = {
      ...(optional && { optional }),
      ...(hidden && { hidden }),
      ...(owner && { owner }),
    };
    return [name, Object.keys(options).length === 0 ? type : { type, ...options }] as const;
  });
  const [type = '', version] = name.split('@');
  return {
    type,
    ...(version && { version: Number(version) }),
    scheme: SCHEMES[key % REVOCABLE_BIT],
    ...(key >= REVOCABLE_BIT && { revocable: true }),
    validFor,
    attributes: Object.fromEntries(entries),
  };
}

/**
 * The definition among `offered` that is a named type's newest, or equal to a given definition. One
 * that leaves `revocable` out takes it from the offered one.
 */
export function findDefinition(
  offered: readonly CredentialDefinition[],
  wanted: string | CredentialDefinition,
): CredentialDefinition | undefined {
  const type = typeName(wanted);
  const named = offered.filter((each) => each.type === type);
  if (typeof wanted === 'string') return named.sort((a, b) => versionOf(b) - versionOf(a))[0];
  definitionFields(wanted);
  const encoded = (each: CredentialDefinition): string => JSON.stringify(definitionFields(each));
  return named.find(
    (each) =>
      encoded(each) === encoded({ ...wanted, revocable: wanted.revocable ?? each.revocable }),
  );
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
  const newest = findDefinition(offered, type);
  const how =
    newest && typeof wanted !== 'string' && versionOf(newest) !== versionOf(wanted)
      ? `in version ${versionOf(newest)}`
      : 'differently';
  const message = newest
    ? `The committee defines ${quote(type)} ${how}. Use the definition in its committee file.`
    : `${lacks} ${quote(type)}. ${has}: ${types.join(', ') || 'nothing'}.`;
  return new QuorateError('unknown-type', message);
}

/** A name from anywhere, safe to put in a message. */
export function quote(name: unknown): string {
  return JSON.stringify(typeof name === 'string' ? name.slice(0, 128) : typeof name);
}

function expectName(name: unknown): string {
  const isLong = typeof name === 'string' && name.length > MAX_NAME_BYTES;
  const isAllowed = (each: string): boolean =>
    /[a-z\d]/i.test(each) || NAME_PUNCTUATION.includes(each);
  if (typeof name === 'string' && !isLong && /^[a-z]/i.test(name) && [...name].every(isAllowed))
    return name;
  throw (isLong ? overLimit : invalid)(
    `The name ${quote(name)} must be an ASCII letter, then up to ${MAX_NAME_BYTES - 1} letters, digits or ${[...NAME_PUNCTUATION].join(' ')}`,
  );
}

function isCount(value: unknown): boolean {
  return isUint32(value) && value > 0;
}

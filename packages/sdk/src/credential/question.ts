// Converts between a question by attribute names and its encoding by index.

import { expectOptions } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import type { Reader, Writer } from '../runtime/wire.js';
import { MAX_ATTRIBUTES, type Attribute } from './definition.js';
import type { AttributeValue, Predicate, Predicates, Question } from './types.js';
import { decodeValue, encodeValue, fromJson, unknownAttribute } from './values.js';

const MAX_LIST = 256;

export function indexOf(attributes: readonly Attribute[], name: unknown): number {
  const index = attributes.findIndex((attribute) => attribute.name === name);
  if (index < 0) throw unknownAttribute(name, attributes);
  return index;
}

/** The attributes that a question discloses, in canonical order. */
export function disclosedBy(
  attributes: readonly Attribute[],
  { disclose = [] }: Question,
): Attribute[] {
  const names: unknown = disclose;
  if (!Array.isArray(names) || names.length > MAX_ATTRIBUTES) {
    throw new QuorateError(
      Array.isArray(names) ? 'limit-exceeded' : 'invalid-argument',
      `disclose must be a list of at most ${MAX_ATTRIBUTES} attribute names.`,
    );
  }
  const indexes = names.map((name) => indexOf(attributes, name));
  return attributes.filter((_, index) => indexes.includes(index));
}

/** Values may be given as they are, or in their JSON form. */
export function writeQuestion(
  writer: Writer,
  attributes: readonly Attribute[],
  question: Question,
): Writer {
  const { prove = {} } = question;
  writer.list(disclosedBy(attributes, question), (_, attribute) =>
    writer.count(attributes.indexOf(attribute)),
  );
  const predicates = Object.entries(expectOptions(prove, 'prove'))
    .map(([name, predicate]) => ({ index: indexOf(attributes, name), predicate }))
    .sort((a, b) => a.index - b.index);
  return writer.list(predicates, (_, { index, predicate }) => {
    const attribute = attributes[index] as Attribute;
    const name = `prove.${attribute.name}`;
    const given = expectOptions(predicate as Predicate, name, ['min', 'max', 'oneOf']);
    // A bound that came from an unset variable must not silently drop out of the check.
    if (Object.values(given).includes(undefined)) {
      throw new QuorateError('invalid-argument', `${name} has an option that is undefined.`);
    }
    const list: unknown = given.oneOf;
    if (list !== undefined && !(Array.isArray(list) && list.length <= MAX_LIST)) {
      throw new QuorateError(
        Array.isArray(list) ? 'limit-exceeded' : 'invalid-argument',
        `${name}.oneOf must be a list of at most ${MAX_LIST} values.`,
      );
    }
    const write = (_: Writer, value: unknown): Writer =>
      writer.bytes(encodeValue(attribute, fromJson(attribute, value)));
    writer.count(index).optional(given.min, write).optional(given.max, write);
    writer.optional(given.oneOf, (_, values) => writer.list(values, write));
  });
}

/** Reads an encoding that Rust has checked. */
export function readQuestion(
  reader: Reader,
  attributes: readonly Attribute[],
): { disclosed: Attribute[]; predicates: Predicates } {
  const attribute = (): Attribute => attributes[reader.count()] as Attribute;
  const value = (): AttributeValue => decodeValue(reader.bytes()) as AttributeValue;
  const disclosed = reader.list(MAX_ATTRIBUTES, attribute);
  const predicates = reader.list(MAX_ATTRIBUTES, (): [string, Predicate] => {
    const [{ name }, min, max] = [attribute(), reader.optional(value), reader.optional(value)];
    const oneOf = reader.optional(() => reader.list(MAX_LIST, value));
    const given = Object.entries({ min, max, oneOf }).filter(([, each]) => each !== undefined);
    return [name, Object.fromEntries(given)];
  });
  return { disclosed, predicates: Object.fromEntries(predicates) };
}

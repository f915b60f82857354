// Converts between a question by attribute names and its fields by index.

import {
  MAX_ATTRIBUTES,
  MAX_ONE_OF,
  type Attribute,
  type QuestionFields,
} from '../generated/types.js';
import { expectList, expectOptions } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import type { Predicate, Predicates, Question } from './types.js';
import { decodeValue, encodeValue, fromJson, unknownAttribute } from './values.js';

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
  const names = expectList(MAX_ATTRIBUTES, disclose, 'disclose', 'attribute names');
  const indexes = names.map((name) => indexOf(attributes, name));
  return attributes.filter((_, index) => indexes.includes(index));
}

/** Values may be given as they are, or in their JSON form. */
export function questionFields(
  attributes: readonly Attribute[],
  question: Question,
): QuestionFields {
  const { prove = {} } = question;
  const disclose = disclosedBy(attributes, question).map((each) => attributes.indexOf(each));
  const sorted = Object.entries(expectOptions(prove, 'prove'))
    .map(([name, predicate]) => ({ index: indexOf(attributes, name), predicate }))
    .sort((a, b) => a.index - b.index);
  const predicates = sorted.map(({ index, predicate }) => {
    const attribute = attributes[index] as Attribute;
    const name = `prove.${attribute.name}`;
    const given = expectOptions(predicate as Predicate, name, ['min', 'max', 'oneOf']);
    // A bound that came from an unset variable must not silently drop out of the check.
    if (Object.values(given).includes(undefined))
      throw invalid(`${name} has an option that is undefined.`);
    if (given.oneOf !== undefined) expectList(MAX_ONE_OF, given.oneOf, `${name}.oneOf`, 'values');
    const encode = (value: unknown): Uint8Array =>
      encodeValue(attribute, fromJson(attribute, value));
    const [min, max] = [given.min, given.max].map((bound) =>
      bound === undefined ? undefined : encode(bound),
    );
    return { index, min, max, oneOf: given.oneOf && Array.from(given.oneOf, encode) };
  });
  return { disclose, predicates };
}

/** The predicates, by name, of a question that Rust has checked. */
export function predicatesOf(
  attributes: readonly Attribute[],
  { predicates }: QuestionFields,
): Predicates {
  const entries = predicates.map(({ index, min, max, oneOf }): [string, Predicate] => {
    const given = {
      min: min && decodeValue(min),
      max: max && decodeValue(max),
      oneOf: oneOf?.map(decodeValue),
    };
    const present = Object.entries(given).filter(([, each]) => each !== undefined);
    return [(attributes[index] as Attribute).name, Object.fromEntries(present)];
  });
  return Object.fromEntries(entries);
}

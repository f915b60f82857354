// Attribute values as JavaScript has them, as JSON, and in their canonical encoding.

import { encodedValueCodec } from '../generated/codecs.js';
import { MAX_VALUE_BYTES, type EncodedValue } from '../generated/types.js';
import { expectOptions, isBytes } from '../runtime/bytes.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { overLimit, QuorateError } from '../runtime/errors.js';
import { Reader, Writer } from '../runtime/wire.js';
import { quote, type Attribute } from './definition.js';
import type { Attributes, AttributeValue } from './types.js';
import { toNfc } from './unicode.js';

/** A value as it is stored and sent: bytes in base64url, and an absent value as `null`. */
export type JsonValue = string | number | boolean | null;

/** Neither normalising nor decoding base64url shortens text by as much as this. */
const MAX_TEXT_LENGTH = 4 * MAX_VALUE_BYTES;
const ABSENT: EncodedValue = { kind: 'absent', value: undefined };
const WANTED = {
  string: 'a string of whole Unicode characters',
  integer: 'a whole number between -(2^53 - 1) and 2^53 - 1',
  boolean: 'true or false',
  date: "a string such as '1990-05-17'. A Date is refused, since its day depends on the time zone",
  bytes: 'a Uint8Array',
};

export function encodeValue(attribute: Attribute, value: unknown): Uint8Array {
  const { name, type } = attribute;
  const typed = value === undefined || value === null ? ABSENT : typedValue(attribute, value);
  if (!typed)
    throw new QuorateError('invalid-attribute', `The value for "${name}" must be ${WANTED[type]}.`);
  const writer = new Writer();
  encodedValueCodec().write(writer, typed);
  const encoding = writer.finish();
  if (encoding.length > 1 + MAX_VALUE_BYTES) throw tooLong(name);
  return encoding;
}

function typedValue({ name, type: kind }: Attribute, value: unknown): EncodedValue | undefined {
  const isLong = (typeof value === 'string' || isBytes(value)) && value.length > MAX_TEXT_LENGTH;
  if (isLong) throw tooLong(name);
  if (typeof value === 'string' && (kind === 'string' || kind === 'date')) {
    if (/\p{Surrogate}/u.test(value)) return undefined;
    const text = kind === 'date' ? value.trim() : toNfc(value);
    if (text !== undefined) return { kind, value: text };
    const message = `The value for "${name}" has over 31 combining marks in a row, and is not in NFC.`;
    throw overLimit(message);
  }
  if (kind === 'integer' && Number.isSafeInteger(value)) return { kind, value: value as number };
  if (kind === 'boolean' && typeof value === 'boolean') return { kind, value };
  return kind === 'bytes' && isBytes(value) ? { kind, value } : undefined;
}

function tooLong(name: string): QuorateError {
  return overLimit(`The value for "${name}" is longer than ${MAX_VALUE_BYTES / 1024} KiB.`);
}

/** Reads an encoding that Rust has checked. */
export function decodeValue(encoding: Uint8Array): AttributeValue | undefined {
  return Reader.whole(encoding, (reader) => encodedValueCodec().read(reader)).value ?? undefined;
}

/** The encoding of each attribute's value. Refuses a value that is no attribute's. */
export function encodeValues(attributes: readonly Attribute[], values: unknown): Uint8Array[] {
  const given = new Map(Object.entries(expectOptions(values as object, 'attributes')));
  const extra = [...given.keys()].find((name) => !attributes.some((each) => each.name === name));
  if (extra !== undefined) throw unknownAttribute(extra, attributes);
  return attributes.map((attribute) => encodeValue(attribute, given.get(attribute.name)));
}

/** Values by name, without those that are absent. */
export function decodeValues(
  attributes: readonly Attribute[],
  encodings: readonly Uint8Array[],
): Attributes {
  const values = encodings.map(decodeValue);
  return Object.fromEntries(
    attributes.flatMap(({ name }, k) => (values[k] === undefined ? [] : [[name, values[k]]])),
  );
}

function toJson(value: AttributeValue | undefined): JsonValue {
  return isBytes(value) ? toBase64Url(value) : (value ?? null);
}

export function fromJson({ name, type }: Attribute, value: unknown): unknown {
  if (type !== 'bytes' || typeof value !== 'string') return value;
  if (value.length > MAX_TEXT_LENGTH) throw tooLong(name);
  return fromBase64Url(value, `"${name}"`);
}

/** Each attribute's value by name, as JSON. */
export function valuesToJson(
  attributes: readonly Attribute[],
  encodings: readonly Uint8Array[],
): Record<string, JsonValue> {
  const values = encodings.map(decodeValue);
  return Object.fromEntries(attributes.map(({ name }, k) => [name, toJson(values[k])]));
}

export function valuesFromJson(
  attributes: readonly Attribute[],
  json: Record<string, unknown>,
): Uint8Array[] {
  return attributes.map((attribute) =>
    encodeValue(attribute, fromJson(attribute, json[attribute.name])),
  );
}

export function unknownAttribute(name: unknown, attributes: readonly Attribute[]): QuorateError {
  const names = attributes.map((attribute) => attribute.name).join(', ');
  const message = `There is no attribute ${quote(name)}. There are: ${names}.`;
  return new QuorateError('invalid-attribute', message);
}

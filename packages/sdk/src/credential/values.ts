// Converts between JavaScript values and the canonical encoding, which `value.rs` in
// quorate-credential describes and checks.

import { attributeTypeCodec } from '../generated/codecs.js';
import { ABSENT_TAG, MAX_VALUE_BYTES } from '../generated/types.js';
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
const WANTED = {
  string: 'a string of whole Unicode characters',
  integer: 'a whole number between -(2^53 - 1) and 2^53 - 1',
  boolean: 'true or false',
  date: "a string such as '1990-05-17'. A Date is refused, since its day depends on the time zone",
  bytes: 'a Uint8Array',
};

export function encodeValue(attribute: Attribute, value: unknown): Uint8Array {
  const { name, type } = attribute;
  if (value === undefined || value === null) return Uint8Array.of(ABSENT_TAG);
  const bytes = bytesOf(attribute, value);
  if (!bytes)
    throw new QuorateError('invalid-attribute', `The value for "${name}" must be ${WANTED[type]}.`);
  if (bytes.length > MAX_VALUE_BYTES) throw tooLong(name);
  const writer = new Writer();
  attributeTypeCodec().write(writer, type);
  return writer.array(bytes).finish();
}

function bytesOf({ name, type }: Attribute, value: unknown): Uint8Array | undefined {
  if (typeof value === 'string' && (type === 'string' || type === 'date')) {
    if (value.length > MAX_TEXT_LENGTH) throw tooLong(name);
    if (/\p{Surrogate}/u.test(value)) return undefined;
    const text = type === 'date' ? value.trim() : toNfc(value);
    if (text !== undefined) return new TextEncoder().encode(text);
    const message = `The value for "${name}" has over 31 combining marks in a row, and is not in NFC.`;
    throw overLimit(message);
  }
  if (type === 'integer' && typeof value === 'number' && Number.isSafeInteger(value)) {
    return new Writer().u64(BigInt.asUintN(64, BigInt(value))).finish();
  }
  if (type === 'boolean' && typeof value === 'boolean') return Uint8Array.of(Number(value));
  return type === 'bytes' && isBytes(value) ? value : undefined;
}

function tooLong(name: string): QuorateError {
  return overLimit(`The value for "${name}" is longer than ${MAX_VALUE_BYTES / 1024} KiB.`);
}

/** Reads an encoding that Rust has checked. */
export function decodeValue(encoding: Uint8Array): AttributeValue | undefined {
  if (encoding[0] === ABSENT_TAG) return undefined;
  return Reader.whole(encoding, (reader) => {
    switch (attributeTypeCodec().read(reader)) {
      case 'string':
      case 'date':
        return new TextDecoder('utf-8', { ignoreBOM: true }).decode(reader.rest());
      case 'integer':
        return Number(BigInt.asIntN(64, reader.u64()));
      case 'boolean':
        return reader.flag();
      case 'bytes':
        return reader.rest().slice();
    }
  });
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

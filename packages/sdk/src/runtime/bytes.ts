import { invalid, overLimit, QuorateError } from './errors.js';

/** Whether `value` is a Uint8Array, from this realm or another (a frame, a test sandbox). */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** Names the type of a wrong argument, never its value, which could be secret. */
export function wrongType(name: string, wanted: string, value: unknown, remedy = ''): QuorateError {
  const found = value === undefined ? 'is missing' : `is of type ${typeName(value)}`;
  return invalid(`${name} must be ${wanted}, but ${found}.${remedy}`);
}

export function expectBytes(value: unknown, name: string): Uint8Array {
  if (isBytes(value)) return value;
  const remedy = typeof value === 'string' ? ' Convert text with new TextEncoder().encode().' : '';
  throw wrongType(name, 'a Uint8Array', value, remedy);
}

/** Like `expectBytes`, but an absent value reads as no bytes. */
export function optionalBytes(value: unknown, name: string): Uint8Array {
  return value === undefined ? new Uint8Array() : expectBytes(value, name);
}

/** A key, signature or proof. Of an overlong one, Rust needs only `length` bytes to refuse it. */
export function truncated(length: number, value: unknown, name: string): Uint8Array {
  const bytes = expectBytes(value, name);
  return bytes.length > length ? bytes.subarray(0, length) : bytes;
}

export function checkLimit(
  amount: number,
  most: number,
  name: string,
  unit: string,
  remedy: string,
): void {
  if (amount <= most) return;
  throw overLimit(`${name} has ${amount} ${unit}, and the limit is ${most}. ${remedy}`);
}

/** Bytes that may be of any kind, and for which a hash could stand in. */
export function expectAtMost(limit: number, value: unknown, name: string): Uint8Array {
  const bytes = expectBytes(value, name);
  checkLimit(bytes.length, limit, name, 'bytes', 'Pass a hash of it instead.');
  return bytes;
}

/** `items` says in the plural what the list holds, which is for the caller to check. */
export function expectList(limit: number, value: unknown, name: string, items: string): unknown[] {
  if (Array.isArray(value) && value.length <= limit) return value;
  const message = `${name} must be a list of at most ${limit} ${items}.`;
  throw Array.isArray(value) ? overLimit(message) : invalid(message);
}

/** An absent one is false. */
export function expectFlag(value: unknown, name: string): boolean {
  if (value === undefined || typeof value === 'boolean') return value ?? false;
  throw invalid(`${name} must be true or false.`);
}

export function isUint32(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < 2 ** 32;
}

/** One of `choices`, or else `undefined` if none was given. */
export function optionalChoice<T>(
  choices: readonly T[],
  value: unknown,
  name: string,
): T | undefined {
  if (value === undefined || choices.includes(value as T)) return value as T | undefined;
  throw invalid(`${name} must be '${choices.join("' or '")}'.`);
}

export function expectBytesList(value: unknown, name: string): Uint8Array[] {
  if (!Array.isArray(value)) throw wrongType(name, 'an array of Uint8Array', value);
  return Array.from(value, (item, index) => expectBytes(item, `${name}[${index}]`));
}

/** Checks for an array of whole numbers that fit 4 bytes. Order and repeats are left as given. */
export function expectPositions(value: unknown, name: string): number[] {
  if (!Array.isArray(value)) throw wrongType(name, 'an array of positions', value);
  return Array.from(value, (item: unknown, index) => {
    if (isUint32(item)) return item;
    throw invalid(`${name}[${index}] must be a position: a whole number, counted from 0.`);
  });
}

/**
 * Checks that a call was given an object of options. With `known`, it refuses any other option,
 * since a misspelt one such as `hiden` would otherwise be ignored.
 */
export function expectOptions<T>(value: T, name = 'options', known?: readonly string[]): T {
  // A Map, or a promise that was not awaited, has no fields and would pass for empty options.
  if (value === null || typeof value !== 'object' || typeName(value) !== 'Object') {
    throw wrongType(name, 'an object', value);
  }
  const unknown = known && Object.keys(value).find((key) => !known.includes(key));
  if (known && unknown !== undefined) {
    const message = `${name} has no option ${JSON.stringify(unknown.slice(0, 128))}. Use: ${known.join(', ')}.`;
    throw invalid(message);
  }
  return value;
}

export const concat = (...parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> => joinAll(parts);

/** For more parts than a call can take as arguments. */
export function joinAll(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** Compares public values. Not for secrets: time varies. */
export function equalBytes(left: Uint8Array, right: Uint8Array): boolean {
  if (left.length !== right.length) return false;
  // `every` makes a call for each byte, which a lock's statement notices.
  for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
  return true;
}

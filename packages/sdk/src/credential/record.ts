import { expectOptions } from '../bytes.js';
import { QuorateError } from '../errors.js';

const MAX_NAME_LENGTH = 128;

/**
 * Like `expectOptions`, for objects whose fields may all be left out. A Map, or a promise that was
 * not awaited, has no fields, and would pass for a request that checks nothing.
 */
export function expectRecord<T>(value: T, name: string, known?: readonly string[]): T {
  const fields = Object.keys(expectOptions(value, name) as object);
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (type !== 'Object') {
    const message = `${name} must be a plain object, but is of type ${type}.`;
    throw new QuorateError('invalid-argument', message);
  }
  if (fields.some((field) => field.length > MAX_NAME_LENGTH)) {
    const message = `${name} has a name of over ${MAX_NAME_LENGTH} characters.`;
    throw new QuorateError('invalid-argument', message);
  }
  return expectOptions(value, name, known);
}

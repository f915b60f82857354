// Reads JSON from outside. A parsed value can take fifty times the memory of its text, and what walks
// it may overflow the stack, so its size and shape are checked first.

import { overLimit, QuorateError } from './errors.js';

/** The most that a format can hold. */
export interface JsonLimits {
  /** In UTF-16 units. */
  length: number;
  /** Of arrays and objects within each other. */
  depth: number;
  /** Values at all depths together. */
  values: number;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
/** Setting this bit turns square brackets into curly ones. */
const CURLY = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;

/**
 * The value of JSON text, or `undefined` if it is not JSON or is too deep or has too many values.
 * The parser's own error is dropped, since it quotes the text. `subject` starts a sentence.
 */
export function parseJson(text: string, limits: JsonLimits, subject: string): unknown {
  if (text.length > limits.length) throw tooLong(subject, limits);
  if (!hasRoom(text, limits)) return undefined;
  try {
    // Trimming also removes a byte order mark.
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** Says in a sentence why `parseJson` gave nothing for a file, and quotes none of it. */
export function whyNotJson(given: string, limits: JsonLimits): string {
  const text = given.trim();
  if (text === '') return 'It is empty.';
  if (text.includes('BEGIN QUORATE WALLET BACKUP')) return 'It is a wallet backup.';
  if (/[\0\ufffd]/.test(text)) return 'It is not text, but a picture or some other kind of file.';
  if (!/^[{[]/.test(text)) {
    const isPath = /^[^\n]{0,1024}(\.\w{1,5}|[/\\][^\n]{0,255})$/.test(text.slice(0, 2048));
    return isPath ? "Pass the file's contents, not its path." : 'It is text of another kind.';
  }
  if (!hasRoom(text, limits)) return 'It holds more than this format can.';
  if (/[^\S \t\r\n]|[\u200b\u201c\u201d]/.test(text))
    return 'It has no-break spaces or curly quotes, as a word processor or a web page leaves them. Use the file as it was saved.';
  const count = (brace: string): number => text.length - text.replaceAll(brace, '').length;
  return count('{') > count('}') ? 'It is cut off.' : 'Its JSON has been changed or added to.';
}

/** Like `parseJson`, but a value that is not text is copied by way of its JSON. */
export function copyJson(given: unknown, limits: JsonLimits, subject: string): unknown {
  if (typeof given === 'string') return parseJson(given, limits, subject);
  let [length, values] = [0, 0];
  // A small message from another window can refer to one of its parts any number of times.
  const count = function (this: unknown, key: string, value: unknown): unknown {
    length += Array.isArray(this) || value === undefined ? 0 : key.length;
    length += typeof value === 'string' ? value.length : 0;
    if (length > limits.length || ++values > limits.values) throw new RangeError();
    return value;
  };
  let text: string | undefined;
  try {
    text = JSON.stringify(given, count);
  } catch {
    if (length > limits.length) throw tooLong(subject, limits);
  }
  return text === undefined ? undefined : parseJson(text, limits, subject);
}

/** Counts an empty array or object as if it held one value. */
function hasRoom(text: string, limits: JsonLimits): boolean {
  let [depth, values] = [0, 1];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === QUOTE) at = endOfString(text, at);
    else if ((unit | CURLY) === CLOSE) depth--;
    else if (unit === COMMA || (unit | CURLY) === OPEN) {
      if (++values > limits.values || (unit !== COMMA && ++depth > limits.depth)) return false;
    }
  }
  return true;
}

/** By search, since most of a wallet is long strings. */
function endOfString(text: string, start: number): number {
  for (let at = start; (at = text.indexOf('"', at + 1)) >= 0;) {
    let escapes = 0;
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}

function tooLong(subject: string, { length }: JsonLimits): QuorateError {
  return overLimit(`${subject} is longer than the ${length} characters of JSON that it may take.`);
}

// The encodings of the quorate-wire crate: integers are little-endian, and a field of variable
// length follows its length in 4 bytes.

import { joinAll } from './bytes.js';
import { invalid, QuorateError } from './errors.js';

// Made on first use, since importing must work where they are missing, as under jsdom.
let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

function malformed(fault: string): QuorateError {
  return new QuorateError('malformed', `The data is damaged or of another kind: ${fault}.`);
}

/** Reads what a `Writer` wrote. The bytes it returns are views of its input, not copies. */
export class Reader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #offset = 0;

  private constructor(bytes: Uint8Array) {
    this.#bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Runs `read` on `bytes` and refuses whatever it leaves unread. */
  static whole<T>(bytes: Uint8Array, read: (reader: Reader) => T): T {
    const reader = new Reader(bytes);
    const value = read(reader);
    if (reader.#offset < bytes.length) throw malformed('trailing bytes');
    return value;
  }

  /** Bytes whose length the format fixes. */
  array(length: number): Uint8Array {
    const start = this.#advance(length);
    return this.#bytes.subarray(start, start + length);
  }

  /** Everything that is left. */
  rest(): Uint8Array {
    return this.array(this.#bytes.length - this.#offset);
  }

  u8(): number {
    return this.#view.getUint8(this.#advance(1));
  }

  u32(): number {
    return this.#view.getUint32(this.#advance(4), true);
  }

  u64(): bigint {
    return this.#view.getBigUint64(this.#advance(8), true);
  }

  flag(): boolean {
    const byte = this.u8();
    if (byte > 1) throw malformed('a flag that is neither 0 nor 1');
    return byte === 1;
  }

  /** A format's leading byte, which must be `supported`. */
  version(supported: number): void {
    const found = this.u8();
    if (found === 0) throw new QuorateError('malformed', 'No format has version 0.');
    if (found !== supported) {
      const message = `The data has format version ${found}, and this release reads version ${supported}. Use the same release of Quorate on both sides.`;
      throw new QuorateError('unsupported-version', message);
    }
  }

  /** A field of variable length. */
  bytes(): Uint8Array {
    return this.array(this.u32());
  }

  /** A field of variable length that holds UTF-8. */
  text(): string {
    const bytes = this.bytes();
    decoder ??= new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
    try {
      return decoder.decode(bytes);
    } catch {
      throw malformed('text that is not UTF-8');
    }
  }

  /** A count of at most `limit`, then that many items. */
  list<T>(limit: number, read: (reader: Reader) => T): T[] {
    const count = this.u32();
    if (count > limit) throw malformed('a list longer than its limit');
    return Array.from({ length: count }, () => read(this));
  }

  /** A flag, then an item if the flag is set. */
  optional<T>(read: (reader: Reader) => T): T | undefined {
    return this.flag() ? read(this) : undefined;
  }

  #advance(length: number): number {
    const start = this.#offset;
    if (length > this.#bytes.length - start) throw malformed('too few bytes');
    this.#offset += length;
    return start;
  }
}

/** Builds an encoding. Each method mirrors the one of the same name on `Reader`. */
export class Writer {
  // Parts are joined once, at the end, so that growing leaves no copy of a hidden message behind.
  readonly #parts: Uint8Array[] = [];

  array(bytes: Uint8Array): this {
    this.#parts.push(bytes);
    return this;
  }

  u8(value: number): this {
    return this.#integer(value, 1);
  }

  u32(value: number): this {
    return this.#integer(value, 4);
  }

  u64(value: bigint | number): this {
    if (typeof value === 'number' && !Number.isSafeInteger(value)) throw outOfRange(8);
    const whole = BigInt(value);
    if (whole !== BigInt.asUintN(64, whole)) throw outOfRange(8);
    return this.u32(Number(whole & 0xffff_ffffn)).u32(Number(whole >> 32n));
  }

  flag(value: boolean): this {
    return this.u8(value ? 1 : 0);
  }

  bytes(bytes: Uint8Array): this {
    return this.u32(bytes.length).array(bytes);
  }

  text(text: string): this {
    return this.bytes((encoder ??= new TextEncoder()).encode(text));
  }

  list<T>(items: readonly T[], write: (writer: Writer, item: T) => unknown): this {
    this.u32(items.length);
    for (const item of items) write(this, item);
    return this;
  }

  optional<T>(item: T | undefined, write: (writer: Writer, item: T) => unknown): this {
    this.flag(item !== undefined);
    if (item !== undefined) write(this, item);
    return this;
  }

  /** Takes the encoding out of the writer. */
  finish(): Uint8Array<ArrayBuffer> {
    return joinAll(this.#parts.splice(0));
  }

  #integer(value: number, size: number): this {
    if (!Number.isInteger(value) || value < 0 || value >= 256 ** size) throw outOfRange(size);
    const bytes = new Uint8Array(size);
    for (let index = 0; index < size; index++) bytes[index] = value >>> (8 * index);
    return this.array(bytes);
  }
}

function outOfRange(size: number): QuorateError {
  return invalid(`A number must be whole, not negative and below 2^${8 * size}.`);
}

import { runInNewContext } from 'node:vm';

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import * as bytes from '../src/runtime/bytes.js';
import * as text from '../src/runtime/text.js';
import { Reader, Writer } from '../src/runtime/wire.js';

const sdk = { ...bytes, ...text };
const { fromHex } = sdk;

fc.configureGlobal({ seed: 1, numRuns: 200 });

const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe('text forms of bytes', () => {
  test("agree with Node's", () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 100 }), (bytes) => {
        const [hex, base64] = ['hex', 'base64url'].map((form) => Buffer.from(bytes).toString(form));
        expect([sdk.toHex(bytes), sdk.toBase64Url(bytes)]).toEqual([hex, base64]);
        expect(fromHex(`\ufeff ${hex.toUpperCase()}\r\n`)).toEqual(bytes);
        expect(sdk.fromBase64Url(` ${base64}\r\n`)).toEqual(bytes);
      }),
    );
  });

  test.each(['a', '0x00', '0g', '00 00', '-1'])('hex %j is refused', (text) => {
    expect(() => fromHex(text)).toThrow(failure('malformed'));
  });

  test.each(['A', 'AB', 'AA==', 'A+/A', 'AA AA'])('base64url %j is refused', (text) => {
    expect(() => sdk.fromBase64Url(text)).toThrow(failure('malformed'));
  });
});

describe('argument checks', () => {
  test('accept a Buffer, and bytes from another realm', () => {
    const list = [Buffer.of(1), runInNewContext('new Uint8Array(2)')];
    expect(sdk.expectBytesList(list, 'messages')).toHaveLength(2);
  });

  test.each([[undefined], [null], ['text'], [[1]], [new Uint16Array(1)], [new ArrayBuffer(1)]])(
    'refuse %o as bytes, and name the argument',
    (value) => {
      const check = () => sdk.expectBytesList([new Uint8Array(), value], 'messages');
      expect(check).toThrow(failure('invalid-argument', 'messages[1]'));
    },
  );

  test('do not repeat a value, which could be secret', () => {
    expect(() => sdk.expectBytes('hunter2', 'secretKey')).toThrow(/^(?!.*hunter2)/);
  });

  test.each([-1, 0.5, NaN, 2 ** 32, '1', undefined])('refuse position %o', (position) => {
    expect(() => sdk.expectPositions([0, position], 'hidden')).toThrow(failure('invalid-argument'));
  });

  test('refuse a misspelt option', () => {
    const check = () => sdk.expectOptions({ hiden: [0] }, 'sign()', ['hidden']);
    expect(check).toThrow(failure('invalid-argument', 'hiden'));
  });
});

describe('the wire encoding', () => {
  const write = ({ small, large, text, items, maybe }) =>
    new Writer()
      .u32(small)
      .u64(large)
      .text(text)
      .list(items, (writer, item) => writer.bytes(item))
      .optional(maybe, (writer, byte) => writer.u8(byte))
      .finish();
  const read = (bytes) =>
    Reader.whole(bytes, (reader) => ({
      small: reader.u32(),
      large: reader.u64(),
      text: reader.text(),
      items: reader.list(4, () => reader.bytes()),
      maybe: reader.optional(() => reader.u8()),
    }));

  test('is little-endian, with lengths in 4 bytes', () => {
    const bytes = write({ small: 0x0102, large: 1n << 32n, text: 'é', items: [], maybe: 7 });
    const fields = ['02010000', '0000000001000000', '02000000c3a9', '00000000', '0107'];
    expect(sdk.toHex(bytes)).toBe(fields.join(''));
  });

  test('reads what it wrote, and nothing shorter or longer', () => {
    const record = fc.record({
      small: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
      large: fc.bigUintN(64),
      text: fc.fullUnicodeString(),
      items: fc.array(fc.uint8Array(), { maxLength: 4 }),
      maybe: fc.option(fc.nat(255), { nil: undefined }),
    });
    fc.assert(
      fc.property(record, fc.nat(), (value, cut) => {
        const bytes = write(value);
        expect(read(sdk.concat(Uint8Array.of(9), bytes).subarray(1))).toEqual(value);
        expect(() => read(bytes.subarray(0, cut % bytes.length))).toThrow(failure('malformed'));
        expect(() => read(sdk.concat(bytes, Uint8Array.of(0)))).toThrow(failure('malformed'));
      }),
    );
  });

  test.each([
    ['a flag of 2', '02', (reader) => reader.flag(), 'malformed'],
    ['text that is not UTF-8', '01000000ff', (reader) => reader.text(), 'malformed'],
    ['a list past its limit', '05000000', (reader) => reader.list(4, () => 0), 'malformed'],
    ['another version', '02', (reader) => reader.version(1), 'unsupported-version'],
  ])('refuses %s', (_, hex, step, code) => {
    expect(() => Reader.whole(fromHex(hex), step)).toThrow(failure(code));
  });

  test.each([
    ['u8', 256],
    ['u32', -1],
    ['u32', 1.5],
    ['u64', 2n ** 64n],
  ])('does not wrap %s(%s)', (method, value) => {
    expect(() => new Writer()[method](value)).toThrow(failure('invalid-argument'));
  });
});

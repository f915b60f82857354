// JSON and text that others wrote.

import { defineCredential, QuorateError } from '@quorate/sdk';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { toNfc } from '../src/credential/unicode.js';
import { copyJson, parseJson } from '../src/runtime/json.js';

const ROOMY = { length: 2 ** 20, depth: 100, values: 2 ** 14 };
const seeded = { seed: 1, numRuns: 300 };

describe('JSON', () => {
  const isNested = (value) => typeof value === 'object' && value !== null;
  const depthOf = (value) =>
    isNested(value) ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
  const countOf = (value) =>
    1 +
    (isNested(value)
      ? Math.max(
          1,
          Object.values(value).reduce((sum, each) => sum + countOf(each), 0),
        )
      : 0);
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\[]{},a') });
  const values = fc.anything({ key: awkward, values: [awkward, fc.integer(), fc.constant(null)] });

  test('is read exactly if it is within its limits, whatever its strings hold', () => {
    const property = fc.property(values, fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, undefined, indent);
      const limits = { length: text.length, depth: depthOf(value), values: countOf(value) };
      expect(parseJson(text, limits, 'It')).toEqual(value);
      expect(() => parseJson(`${text} `, limits, 'It')).toThrow(/longer than/);
      if (!isNested(value)) return;
      expect(copyJson(value, limits, 'It')).toEqual(value);
      expect(parseJson(text, { ...limits, depth: limits.depth - 1 }, 'It')).toBeUndefined();
      expect(parseJson(text, { ...limits, values: limits.values - 1 }, 'It')).toBeUndefined();
    });
    fc.assert(property, seeded);
  });

  test('is not made of a value that repeats its parts without end', () => {
    let doubled = [];
    for (let k = 0; k < 60; k++) doubled = [doubled, doubled];
    expect(copyJson(doubled, ROOMY, 'It')).toBeUndefined();
    expect(copyJson(new Array(2 ** 27), ROOMY, 'It')).toBeUndefined();
    const long = Array(10_000).fill('x'.repeat(2 ** 19));
    expect(() => copyJson(long, ROOMY, 'It')).toThrow(
      expect.objectContaining({ code: 'limit-exceeded' }),
    );
  });
});

test('text is normalised as the runtime would, and is never refused if it is in NFC', () => {
  const mark = fc.constantFrom(...'\u0301\u0316\u0327\u0344\u0f73\u093e\u{1d165}');
  const word = fc.tuple(
    fc.constantFrom('', 'a', 'é', '\u1100'),
    fc.array(mark, { maxLength: 70, size: 'max' }),
  );
  const property = fc.property(fc.array(word, { maxLength: 3 }), (words) => {
    const text = words.flat(2).join('');
    const normal = text.normalize('NFC');
    expect(toNfc(normal)).toBe(normal);
    expect(/\p{M}{32}/u.test(text) ? [normal, undefined] : [normal]).toContain(toNfc(text));
  });
  fc.assert(property, seeded);
});

test('a message holds no character that controls a terminal or reorders text', () => {
  const { message } = new QuorateError('refused', 'a\u001b[2J\u009b\u202e\u2066\n\u2028 é\u200c');
  expect(message).toBe('a\\u{1b}[2J\\u{9b}\\u{202e}\\u{2066}\\u{a}\\u{2028} é\u200c');
  expect(new QuorateError('refused', message).message).toBe(message);
  expect(() => defineCredential({ type: 'a\u009b\u202e', attributes: {} })).toThrow(
    '"a\\u{9b}\\u{202e}"',
  );
});

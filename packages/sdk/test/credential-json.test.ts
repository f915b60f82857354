// Requests and presentations as a cheat might write them.

import { QuorateError } from '@quorate/sdk';
import { beforeAll, describe, expect, test, vi } from 'vitest';

import { ada, answer, origin, refusal } from './support/credentials.js';
import { query, twoCardHolder } from './support/holder.js';

let verifier, wallet;
beforeAll(async () => {
  const holder = await twoCardHolder();
  [verifier, wallet] = [holder.issuers.verifier, holder.wallet];
  await holder.issuers.close();
});

describe('hostile JSON', () => {
  const HOSTILE = [
    ...[
      'null',
      'true',
      '-1',
      '1e999',
      '0.5',
      '""',
      '"\\ud800"',
      '[]',
      '{}',
      '[null]',
      '"__proto__"',
    ],
    '{"__proto__":{"polluted":true}}',
    '{"toString":1,"valueOf":1,"length":1e9}',
    `"${'A'.repeat(2 ** 20)}"`,
    `[${'0,'.repeat(100_000)}0]`,
    `${'['.repeat(50_000)}${']'.repeat(50_000)}`,
  ];

  /** The text of `value` with each of its parts in turn replaced by `text`. */
  function* replacements(value, text) {
    yield text;
    for (const key of typeof value === 'object' ? Object.keys(value) : []) {
      const marked = Object.assign(structuredClone(value), { [key]: '@' });
      for (const part of replacements(value[key], text))
        yield JSON.stringify(marked).replace('"@"', () => part);
    }
  }

  function expectOrdinary(error) {
    expect(error).toBeInstanceOf(QuorateError);
    expect(['internal', 'wasm-trap']).not.toContain(error.code);
    expect(error.message.length).toBeLessThan(400);
    expect({}.polluted).toBeUndefined();
  }

  test('in any part of a presentation is refused with a short QuorateError', async () => {
    const { request, presentation } = await answer(verifier, wallet, query);
    for (const text of HOSTILE) {
      for (const hostile of replacements(presentation, text)) {
        expectOrdinary(await verifier.verify(hostile, { request }).catch((error) => error));
      }
    }
    await verifier.verify(presentation, { request });
  });

  test('in any part of a request gives a preview or a short QuorateError', async () => {
    const also = [
      { type: 'toy-card', prove: { country: { oneOf: ['DE'] } }, equal: { name: 'name' } },
    ];
    const request = await verifier.createRequest({ ...query, also });
    const errors = [];
    for (const text of HOSTILE) {
      for (const hostile of replacements(request, text)) {
        await wallet.preview(hostile, { origin }).catch((error) => errors.push(error));
      }
    }
    expect(errors.length).toBeGreaterThan(300);
    errors.forEach(expectOrdinary);
  });

  test('cannot make an error quote a huge name', async () => {
    const request = await verifier.createRequest(query);
    request.credentials[0].prove.birthDate['x'.repeat(2 ** 20)] = 1;
    expectOrdinary(await wallet.preview(request, { origin }).catch((error) => error));
  });

  test('is refused unparsed if it is longer, deeper or wider than its format', async () => {
    const request = await verifier.createRequest({ type: 'id-card', disclose: ['points'] });
    const nested = (depth) => `{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`;
    const parse = vi.spyOn(JSON, 'parse');
    for (const [text, code] of [
      [nested(2 ** 23 - 4), 'limit-exceeded'],
      [nested(100), 'malformed'],
      [`[${'[],'.repeat(50_000)}0]`, 'malformed'],
    ]) {
      await refusal(verifier.verify(text, { request }), code);
      await refusal(wallet.preview(text, { origin }), code);
      expect(parse.mock.calls.some(([parsed]) => parsed === text)).toBe(false);
    }
    parse.mockRestore();
  });

  test('has room for a long value only if the request asks for one', async () => {
    const padded = async (disclose) => {
      const { request, presentation } = await answer(verifier, wallet, {
        type: 'id-card',
        disclose,
      });
      return verifier.verify(JSON.stringify(presentation) + ' '.repeat(2 ** 19), { request });
    };
    await refusal(padded(['points']), 'limit-exceeded');
    expect((await padded(['name'])).attributes).toEqual({ name: ada.name });
  });

  test('with a long run of combining marks is refused before it is normalised', async () => {
    const { request, presentation } = await answer(verifier, wallet, query);
    const country = `a${'\u0301'.repeat(32_000)}${'\u0316'.repeat(32_000)}`;
    presentation.credentials[0].attributes.country = country;
    const listed = structuredClone(request);
    listed.credentials[0].prove.country = { oneOf: [country] };
    const normalize = vi.spyOn(String.prototype, 'normalize');
    await refusal(verifier.verify(presentation, { request }), 'limit-exceeded');
    await refusal(wallet.preview(listed, { origin }), 'limit-exceeded');
    const longest = Math.max(...normalize.mock.contexts.map(({ length }) => length));
    normalize.mockRestore();
    expect(longest).toBe(32);
  });

  test('that is no JSON at all is malformed', async () => {
    const cycle = {};
    cycle.self = cycle;
    const request = await verifier.createRequest(query);
    for (const value of [undefined, '', '{', 1n, cycle, () => 1]) {
      await refusal(verifier.verify(value, { request }), 'malformed');
      await refusal(wallet.present(value, { origin }), 'malformed');
    }
  });
});

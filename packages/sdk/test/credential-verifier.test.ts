import { memoryRequestStore, Verifier } from '@quorate/sdk';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';

import {
  ada,
  answer,
  idCard,
  newWallet,
  origin,
  refusal,
  setClock,
  startIssuers,
} from './support/credentials.js';
import { query, twoCardHolder } from './support/holder.js';

const range = Array.from({ length: 256 }, (_, k) => k);
const longLists = {
  points: { oneOf: range },
  name: { oneOf: range.map(String) },
  country: { oneOf: range.map(String) },
};

let home, abroad, verifier, wallet, foreigner;
beforeAll(async () => {
  ({ issuers: home, wallet } = await twoCardHolder());
  abroad = await startIssuers([idCard], { size: 2 });
  ({ verifier } = home);
  foreigner = await newWallet();
  await foreigner.request({ committee: abroad.committee, type: 'id-card', attributes: ada });
});
afterAll(() => Promise.all([home.close(), abroad.close()]));
afterEach(() => vi.useRealTimers());

describe('a request', () => {
  test('is answered once, also by concurrent calls on servers that share a store', async () => {
    const store = memoryRequestStore();
    const servers = [0, 1].map(() => new Verifier({ origin, trust: [home.file], store }));
    const { request, presentation } = await answer(servers[0], wallet, query);
    const both = [presentation, await wallet.present(request, { origin })];
    const calls = [...both, ...both].flatMap((each) =>
      servers.map((server) => server.verify(each, { request })),
    );
    const outcomes = await Promise.all(
      calls.map((call) =>
        call.then(
          () => 'accepted',
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes.sort()).toEqual(['accepted', ...Array(7).fill('unknown-request')]);
    await refusal(servers[1].verify(presentation, { request }), 'unknown-request');
  });

  test.each([
    [undefined, 300],
    [20, 20],
  ])('with expiresIn %s lasts %i seconds', async (expiresIn, seconds) => {
    const start = Date.now();
    setClock(start);
    const [early, late] = await Promise.all(
      [0, 1].map(() => answer(verifier, wallet, { ...query, expiresIn })),
    );
    setClock(start + seconds * 1000 - 1);
    await verifier.verify(early.presentation, { request: early.request });
    setClock(start + seconds * 1000 + 1);
    await refusal(verifier.verify(late.presentation, { request: late.request }), 'unknown-request');
  });

  test('is unknown to another verifier, even one of another origin on the same store', async () => {
    const [store, trust] = [memoryRequestStore(), [home.file]];
    const { request, presentation } = await answer(
      new Verifier({ origin, trust, store }),
      wallet,
      query,
    );
    await refusal(verifier.verify(presentation, { request }), 'unknown-request');
    await refusal(
      new Verifier({ origin: 'https://other.example', trust, store }).verify(presentation, {
        request,
      }),
      'unknown-request',
    );
  });

  test('must be given, so that an answer about a country passes no age gate', async () => {
    const { request, presentation } = await answer(verifier, wallet, {
      type: 'id-card',
      disclose: ['country'],
    });
    for (const options of [undefined, {}]) {
      const { message } = await refusal(verifier.verify(presentation, options), 'unknown-request');
      expect(message).toContain('verify(presentation, { request })');
    }
    await verifier.verify(presentation, { request });
  });

  test('can be tied to a session, as a value or as text', async () => {
    const easy = await answer(verifier, wallet, { type: 'id-card' });
    const hard = await answer(verifier, wallet, query);
    for (const request of [hard.request, JSON.stringify(hard.request), undefined, null]) {
      await refusal(verifier.verify(easy.presentation, { request }), 'unknown-request');
    }
    const unawaited = Promise.resolve({ request: hard.request });
    await refusal(verifier.verify(easy.presentation, unawaited), 'invalid-argument');
    await verifier.verify(hard.presentation, { request: hard.request });
    await verifier.verify(easy.presentation, { request: JSON.stringify(easy.request) });
  });

  test('cannot be made easier by leaving out a predicate', async () => {
    const request = await verifier.createRequest(query);
    delete request.credentials[0].prove;
    await refusal(
      verifier.verify(await wallet.present(request, { origin }), { request }),
      'invalid-proof',
    );
  });

  test('is not changed by changing the object that was returned', async () => {
    const request = await verifier.createRequest(query);
    request.credentials[0].prove.birthDate.max = '2020-01-01';
    await refusal(
      verifier.verify(await wallet.present(request, { origin }), { request }),
      'invalid-proof',
    );
  });

  test('and its answer may be JSON text, as an editor saves it', async () => {
    const saved = (value) => `\ufeff${JSON.stringify(value, null, 2).replaceAll('\n', '\r\n')}\r\n`;
    const request = saved(await verifier.createRequest(query));
    const presentation = await wallet.present(request, { origin });
    expect((await verifier.verify(saved(presentation), { request })).attributes).toEqual({
      country: 'DE',
      points: -42,
    });
  });

  test('is not accepted when the store fails', async () => {
    const [inner, cause] = [memoryRequestStore(), new Error('connection lost')];
    const store = {
      add: (...given) => inner.add(...given),
      get: (key) => inner.get(key),
      remove: () => Promise.reject(cause),
    };
    const unlucky = new Verifier({ origin, trust: [home.file], store });
    const { request, presentation } = await answer(unlucky, wallet, query);
    expect((await refusal(unlucky.verify(presentation, { request }), 'storage-failed')).cause).toBe(
      cause,
    );
  });

  test.each([
    [{ type: 'passport' }, 'unknown-type', /passport/],
    [{ disclose: ['county'] }, 'invalid-attribute', /"county"/],
    [{ disclose: 'country' }, 'invalid-argument', /disclose/],
    [{ proof: {} }, 'invalid-argument', /"proof"/],
    [{ prove: new Map([['points', { min: 1 }]]) }, 'invalid-argument', /prove/],
    [{ prove: Promise.resolve({ points: { min: 1 } }) }, 'invalid-argument', /prove.*Promise/],
    [{ prove: { points: { gte: 1 } } }, 'invalid-argument', /"gte"/],
    [{ prove: { points: undefined } }, 'invalid-argument', /points/],
    [{ prove: { points: { min: undefined, max: 1 } } }, 'invalid-argument', /points/],
    [{ prove: { points: {} } }, 'invalid-argument', /"points"/],
    [{ prove: { points: { min: 2, max: 1 } } }, 'invalid-argument', /"points" has a min above/],
    [{ prove: { points: { min: '1' } } }, 'invalid-attribute', /"points"/],
    [{ prove: { birthDate: { max: new Date() } } }, 'invalid-attribute', /"birthDate"/],
    [{ prove: { birthDate: { max: '2010-02-29' } } }, 'invalid-attribute', /"birthDate"/],
    [{ prove: { name: { min: 'A' } } }, 'invalid-argument', /"name"/],
    [{ prove: { name: { oneOf: [] } } }, 'invalid-argument', /"name"/],
    [{ prove: { name: { oneOf: Array(257).fill('A') } } }, 'limit-exceeded', /256/],
    [
      { prove: longLists, also: [{ type: 'toy-card', prove: longLists }] },
      'limit-exceeded',
      /too many/i,
    ],
    [{ pseudonym: 'poll-1' }, 'invalid-argument', /pseudonym/],
    [{ pseudonym: { scope: 'x'.repeat(257) } }, 'limit-exceeded', /256/],
    [{ expiresIn: 300_000 }, 'invalid-argument', /seconds/],
    [{ also: Array(4).fill({ type: 'id-card' }) }, 'limit-exceeded', /at most 3/],
    [{ also: [{ type: 'toy-card', equal: { name: 'points' } }] }, 'invalid-argument', /"name"/],
  ])('that makes no sense is refused: %#', async (change, code, cause) => {
    const { message } = await refusal(verifier.createRequest({ type: 'id-card', ...change }), code);
    expect(message).toMatch(cause);
  });
});

describe('the origin', () => {
  test('binds a presentation, so that a site cannot relay a request', async () => {
    for (const pseudonym of [true, false]) {
      const { request, presentation } = await answer(
        verifier,
        wallet,
        { ...query, pseudonym },
        { origin: 'https://relay.example' },
      );
      await refusal(verifier.verify(presentation, { request }), 'invalid-proof');
    }
  });

  test('never comes from the request', async () => {
    const request = await verifier.createRequest(query);
    expect(JSON.stringify(request)).not.toContain('shop.example');
    await refusal(wallet.present({ ...request, origin }, { origin }), 'malformed');
    await refusal(wallet.present(request), 'invalid-argument');
  });

  test.each([
    undefined,
    'null',
    'shop.example',
    `${origin}/cart`,
    'https://a@shop.example',
    'file:///',
  ])('cannot be %s', async (origin) => {
    await refusal(() => new Verifier({ origin, trust: [home.file] }), 'invalid-argument');
    await refusal(
      wallet.present(await verifier.createRequest(query), { origin }),
      'invalid-argument',
    );
  });
});

test('a credential of an untrusted committee is refused, under either name', async () => {
  const request = await verifier.createRequest(query);
  await refusal(foreigner.present(request, { origin }), 'no-credential');
  request.credentials[0].committees = [abroad.key];
  const presentation = await foreigner.present(request, { origin });
  await refusal(verifier.verify(presentation, { request }), 'untrusted-committee');
  presentation.credentials[0].committee = home.key;
  await refusal(verifier.verify(presentation, { request }), 'invalid-proof');
});

test('a credential of another type is refused, under either name', async () => {
  const request = await verifier.createRequest(query);
  request.credentials[0].type = 'toy-card';
  const presentation = await wallet.present(request, { origin });
  await refusal(verifier.verify(presentation, { request }), 'unknown-type');
  presentation.credentials[0].type = 'id-card';
  await refusal(verifier.verify(presentation, { request }), 'invalid-proof');
});

test("an answer cannot be moved to another request's nonce", async () => {
  setClock(Date.now());
  const { presentation } = await answer(verifier, wallet, query);
  const request = await verifier.createRequest(query);
  await refusal(
    verifier.verify({ ...presentation, nonce: request.nonce }, { request }),
    'invalid-proof',
  );
});

test.each([
  ['a changed string', (_, shown) => (shown.country = 'FR'), 'invalid-proof'],
  ['a changed number', (_, shown) => shown.points++, 'invalid-proof'],
  ['a missing value', (_, shown) => delete shown.country, 'invalid-presentation'],
  ['a null value', (_, shown) => (shown.country = null), 'invalid-attribute'],
  ['an unsigned value', (_, shown) => (shown.admin = true), 'invalid-presentation'],
  [
    'a true value that was not asked for',
    (_, shown) => (shown.member = true),
    'invalid-presentation',
  ],
  ['no pseudonym', (whole) => delete whole.pseudonym, 'invalid-presentation'],
  [
    'another credential',
    (whole) => whole.credentials.push(whole.credentials[0]),
    'invalid-presentation',
  ],
  ['another field', (whole) => (whole.admin = true), 'malformed'],
  ['a truncated proof', (whole) => (whole.proof = whole.proof.slice(0, 400)), 'malformed'],
  ['a longer proof', (whole) => (whole.proof += 'AAAA'), 'malformed'],
  ['a later version', (whole) => whole.version++, 'unsupported-version'],
])('a presentation with %s is refused, and leaves the request open', async (_, change, code) => {
  const { request, presentation } = await answer(verifier, wallet, query);
  const changed = structuredClone(presentation);
  change(changed, changed.credentials[0].attributes);
  await refusal(verifier.verify(changed, { request }), code);
  await verifier.verify(presentation, { request });
});

test('every part of the proof is checked', async () => {
  const { request, presentation } = await answer(verifier, wallet, query);
  const proof = Buffer.from(presentation.proof, 'base64url');
  for (let at = 0; at < proof.length; at += 29) {
    const changed = Buffer.from(proof.with(at, proof[at] ^ 1)).toString('base64url');
    const code = await verifier
      .verify({ ...presentation, proof: changed }, { request })
      .catch((error) => error.code);
    expect(['invalid-proof', 'malformed'], `byte ${at}`).toContain(code);
  }
});

test('a purpose reaches the preview, within its limit', async () => {
  const purpose = '<b>'.padEnd(200, 'é');
  const request = await verifier.createRequest({ type: idCard, purpose });
  expect((await wallet.preview(request, { origin })).purpose).toBe(purpose);
  const verified = await verifier.verify(await wallet.present(request, { origin }), { request });
  expect(verified.request.purpose).toBe(purpose);
  // Wallets of 0.1.0 refuse a field that they do not know.
  expect(await verifier.createRequest({ type: idCard })).not.toHaveProperty('purpose');
  for (const [wrong, code] of [
    [`${purpose}!`, 'limit-exceeded'],
    [' ', 'invalid-argument'],
    [7, 'invalid-argument'],
  ]) {
    await refusal(verifier.createRequest({ type: idCard, purpose: wrong }), code);
    await refusal(wallet.preview({ ...request, purpose: wrong }, { origin }), 'malformed');
  }
});

// A site's server, with honest parties and with cheats.

import { memoryRequestStore } from '@quorate/sdk';
import { postgresRequestStore } from '@quorate/sdk/postgres';
import { siteHandler } from '@quorate/sdk/site/server';
import fc from 'fast-check';
import pg from 'pg';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { findPostgres, startPostgres } from '../../../test/support/postgres.js';
import { Cookies } from '../src/site/cookies.js';
import { readLink } from '../src/site/protocol.js';
import { origin, refusal, setClock } from './support/credentials.js';
import {
  answerLink,
  ask,
  expectRefusal,
  newVisitor,
  pass,
  passHolder,
  post,
  RESPONSE,
  values,
} from './support/site.js';

const START = { name: 'enter', mode: 'popup', page: `${origin}/` };
const postgres = findPostgres();

let trust, wallet;

beforeAll(async () => void ({ trust, wallet } = await passHolder()));
afterEach(() => void vi.useRealTimers());

function newSite(changes = {}) {
  const [onVerified, onOther, onError] = [vi.fn(), vi.fn(), vi.fn()];
  const requests = {
    enter: { ask, onVerified },
    other: { ask: () => ({ type: 'pass' }), onVerified: onOther },
  };
  const address = (request) => request.headers.get('x-address') ?? '192.0.2.1';
  const options = { origin, trust, requests, address, onError, ...changes };
  const send = siteHandler(options);
  return { options, send, onVerified, onOther, onError, visitor: () => newVisitor(send, origin) };
}

describe('the handler', () => {
  test('gives an answer once, to the browser that asked, when that brings the code', async () => {
    const { send, visitor, onVerified, onOther } = newSite();
    onVerified.mockImplementation((_, __, headers) => headers.append('Set-Cookie', 'own=1'));
    const own = visitor();
    const link = await own.ask('enter', 'redirect');
    const before = newVisitor(send, origin, new Map(own.cookies));
    const back = await answerLink(send, wallet, link);
    expect(back).toMatch(/^https:\/\/shop\.example\/\.well-known\/quorate\/return#response_code=/);
    for (const code of [{}, { response_code: link.state }])
      await expectRefusal(own.call('finish', { state: link.state, ...code }), 410, 'expired');
    expect(onVerified).not.toHaveBeenCalled();

    const replies = await Promise.all([own.finish(back), own.finish(back)]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 410]);
    expect(await replies.find(({ ok }) => ok)!.json()).toEqual({
      mode: 'redirect',
      page: `${origin}/page?a=1#b`,
    });
    await expectRefusal(before.finish(back), 410, 'expired');
    expect(onVerified.mock.calls.map(([verified]) => verified)).toMatchObject([
      {
        attributes: { name: values.name, photo: values.photo },
        pseudonym: expect.stringMatching(/^\w{96}$/),
      },
    ]);
    expect(onOther).not.toHaveBeenCalled();
    expect([...own.cookies]).toEqual([['own', '1']]);
  });

  test('gives nothing to one who has another answer their link', async () => {
    const { send, visitor, onVerified } = newSite();
    const [cheat, victim] = [visitor(), visitor()];
    const ownLink = await victim.ask('enter');
    const back = await answerLink(send, wallet, await cheat.ask('enter'));
    await expectRefusal(victim.finish(back), 403, 'unknown-request');
    // The code is spent, even if the victim passes it on.
    await expectRefusal(cheat.finish(back), 410, 'expired');
    // Nor does a code count for another request.
    const mixed = new URL(await answerLink(send, wallet, await cheat.ask('enter')));
    await expectRefusal(
      victim.finish(mixed.href.replace(/state=.*/, `state=${ownLink.state}`)),
      410,
      'expired',
    );
    expect(onVerified).not.toHaveBeenCalled();
  });

  test('refuses a changed answer, one for another request or origin, and a second one', async () => {
    const { send, visitor, onError } = newSite();
    const [link, weak] = [await visitor().ask('enter'), await visitor().ask('other')];
    const give = (answer) =>
      post(send, origin, 'response', { state: link.state, presentation: JSON.stringify(answer) });
    const honest = await wallet.present(link.json, { origin });
    const changed = structuredClone(honest);
    changed.credentials[0].attributes.name = 'Another';
    for (const answer of [
      changed,
      await wallet.present(link.json, { origin: 'https://other.example' }),
      [],
    ])
      await expectRefusal(give(answer), 400, 'invalid-presentation');
    await expectRefusal(
      give(await wallet.present(weak.json, { origin })),
      400,
      'invalid-presentation',
    );
    const { status, headers } = await give(honest);
    expect([status, headers.get('Access-Control-Allow-Origin'), headers.getSetCookie()]).toEqual([
      200,
      '*',
      [],
    ]);
    // As before, so that whoever has passed the link on cannot see that it was answered.
    for (const answer of [honest, []])
      await expectRefusal(give(answer), 400, 'invalid-presentation');
    expect(onError).not.toHaveBeenCalled();
  });

  test('lets a request and a code run out', async () => {
    const { send, visitor } = newSite();
    const own = visitor();
    const [{ state, json }, second] = [await own.ask('enter'), await own.ask('enter')];
    const presentation = JSON.stringify(await wallet.present(json, { origin }));
    const back = await answerLink(send, wallet, second);
    setClock(Date.now() + 61_000);
    await expectRefusal(own.finish(back), 410, 'expired');
    setClock(Date.now() + 540_000);
    await expectRefusal(post(send, origin, 'response', { state, presentation }), 410, 'expired');
  });

  test('serves two tabs that start at once, and bounds a browser’s cookies', async () => {
    const { send, visitor, onVerified, onOther } = newSite();
    const own = visitor();
    for (const link of await Promise.all([own.ask('enter'), own.ask('other')]))
      expect((await own.finish(await answerLink(send, wallet, link))).status).toBe(200);
    expect([onVerified, onOther].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
    expect((await own.call('request', START)).headers.getSetCookie()).toEqual([
      expect.stringMatching(
        /^__Host-quorate-[\w-]+=[\w-]+; Max-Age=660; Path=\/; HttpOnly; SameSite=Strict; Secure$/,
      ),
    ]);
    let last;
    for (let k = 0; k < 10; k++) last = await own.ask('enter');
    expect(own.cookies.size).toBe(8);
    expect((await own.finish(await answerLink(send, wallet, last))).status).toBe(200);
  });

  test('takes a page’s steps only from its own pages, and returns only to those', async () => {
    const { send, visitor, onError } = newSite();
    const own = visitor();
    const back = await answerLink(send, wallet, await own.ask('enter'));
    for (const [step, fields] of [
      ['request', START],
      ['finish', new URL(back).hash.slice(1)],
    ] as const) {
      for (const other of ['https://a.shop.example', 'null'])
        await expectRefusal(own.call(step, fields, { origin: other }), 403, 'invalid-request');
      await expectRefusal(
        post(send, origin, step, fields, { cookie: own.cookie() }),
        403,
        'invalid-request',
      );
      await expectRefusal(
        send(new Request(`${origin}/.well-known/quorate/${step}`)),
        405,
        'invalid-request',
      );
    }
    for (const page of [`${origin}.other.example/`, `blob:${origin}/a`, '//other.example', ''])
      await expectRefusal(own.call('request', { ...START, page }), 400, 'invalid-request');
    await expectRefusal(
      own.call('request', START, { 'content-type': 'text/plain' }),
      415,
      'invalid-request',
    );
    await expectRefusal(own.call('response/more', {}), 404, 'invalid-request');
    expect(onError).not.toHaveBeenCalled();
    expect((await own.finish(back)).status).toBe(200);
  });

  test('stops reading a body at the limit', async () => {
    const { send, visitor } = newSite({ maxBytes: 4096 });
    let pulls = 0;
    const endless = (more) => {
      const body = new ReadableStream(
        { pull: (stream) => stream.enqueue(new Uint8Array(1024).fill(++pulls)) },
        { highWaterMark: 0 },
      );
      const headers = { 'content-type': 'application/x-www-form-urlencoded', ...more };
      return send(
        new Request(origin + RESPONSE, { method: 'POST', body, headers, duplex: 'half' }),
      );
    };
    await expectRefusal(endless({ 'content-length': '4097' }), 413, 'limit-exceeded');
    expect(pulls).toBe(0);
    await expectRefusal(endless({ 'content-length': '10' }), 413, 'limit-exceeded');
    expect(pulls).toBe(5);
    await expectRefusal(
      visitor().call('request', { ...START, more: 'a'.repeat(2 ** 14) }),
      413,
      'limit-exceeded',
    );
  });

  test('limits each network’s rate at each step, also in a burst', async () => {
    setClock(Date.now());
    const own = newSite({ perMinute: 3 }).visitor();
    const from = (address, step = 'request') => own.call(step, START, { 'x-address': address });
    for (const step of ['request', 'finish']) {
      const burst = await Promise.all([1, 2, 3, 4, 5].map((k) => from(`2001:db8::${k}`, step)));
      expect(burst.filter(({ status }) => status === 429)).toHaveLength(2);
    }
    const refused = await from('2001:db8::9');
    expect(refused.headers.get('Retry-After')).toBe('20');
    await expectRefusal(refused, 429, 'busy');
    expect((await from('2001:db8:0:1::1')).status).toBe(200);
    setClock(Date.now() + 20_000);
    expect((await from('2001:db8::9')).status).toBe(200);
  });

  test('counts an address without its port, and takes no list for one', async () => {
    setClock(Date.now());
    const { visitor, onError } = newSite({ perMinute: 1 });
    const statuses = [];
    for (const address of [
      '192.0.2.7:1',
      '192.0.2.7:2',
      '[2001:db8::1]:1',
      '2001:db8::1',
      '1.1.1.1, 192.0.2.7',
    ])
      statuses.push((await visitor().call('request', START, { 'x-address': address })).status);
    expect(statuses).toEqual([200, 429, 200, 429, 500]);
    expect(onError.mock.calls[0][0].message).toContain('not a list');
  });

  test('limits the answers to each request, so that no page can use up those of a network', async () => {
    setClock(Date.now());
    const { send, visitor } = newSite();
    const [{ state }, honest] = [await visitor().ask('enter'), await visitor().ask('enter')];
    const burst = await Promise.all(
      Array.from({ length: 70 }, () => post(send, origin, 'response', { state })),
    );
    expect(burst.filter(({ status }) => status === 429)).toHaveLength(60);
    expect(await answerLink(send, wallet, honest)).toContain('response_code');
  });

  test('keeps little of a long address', async () => {
    const { send, visitor } = newSite();
    const own = visitor();
    const started = await own.call('request', {
      ...START,
      page: `${origin}/?${'\u0001'.repeat(4000)}x`,
    });
    const back = await answerLink(send, wallet, readLink((await started.json()).fragment));
    expect((await (await own.finish(back)).json()).page).toBe(`${origin}/`);
  });

  test('gives an answer for one account to no other in that browser', async () => {
    const onVerified = vi.fn();
    const requests = { enter: { ask: (_request) => ask, onVerified } };
    const unbound = newSite({ requests });
    await expectRefusal(unbound.visitor().call('request', START), 500, 'internal');
    expect(unbound.onError.mock.calls[0][0].message).toContain('give session');

    let account = 'first';
    const { send, visitor } = newSite({ requests, session: () => account });
    const own = visitor();
    expect((await own.finish(await answerLink(send, wallet, await own.ask('enter')))).status).toBe(
      200,
    );
    const back = await answerLink(send, wallet, await own.ask('enter'));
    account = 'second';
    await expectRefusal(own.finish(back), 403, 'unknown-request');
    expect(onVerified).toHaveBeenCalledOnce();
  });

  test('tells the site of its own faults, and the visitor none of them', async () => {
    const oneOf = Array.from({ length: 100 }, (_, k) => String(k).repeat(500));
    const asking = (more) => ({
      requests: { enter: { ask: { type: pass, ...more }, onVerified() {} } },
    });
    for (const [changes, headers, words] of [
      [asking({ disclose: ['nmae'] }), {}, 'no attribute "nmae"'],
      [asking({ prove: { name: { oneOf } } }), {}, 'does not fit a link'],
      [{ requests: {} }, {}, 'A page asked for "enter"'],
      [{ address: () => null }, {}, 'address is unknown'],
      [
        { store: { get: () => Promise.reject(new Error('down')) } },
        {},
        'store of open requests failed',
      ],
      [
        {},
        { origin: 'https://www.shop.example', 'sec-fetch-site': 'same-origin' },
        'is at https://www.shop.example',
      ],
    ] as const) {
      const { visitor, onError } = newSite(changes);
      await expectRefusal(visitor().call('request', START, headers), 500, 'internal');
      expect(onError.mock.calls[0][0].message).toContain(words);
    }
    for (const changes of [
      { origin: 'http://shop.example' },
      { address: undefined },
      { perMinute: 0 },
      { requests: { a: { ask } } },
      { limit: 1 },
    ])
      await refusal(() => newSite(changes), 'invalid-argument');
  });

  test.skipIf(!postgres)(
    'works with a new instance for each call, and stores no value in the clear',
    async () => {
      const database = await startPostgres(postgres!);
      const pool = new pg.Pool(database.connection);
      onTestFinished(() => pool.end().then(database.close));
      const { options, onVerified } = newSite({ perMinute: 1 });
      const send = (request) =>
        siteHandler({ ...options, store: postgresRequestStore(pool) })(request);
      const own = newVisitor(send, origin);
      const back = await answerLink(send, wallet, await own.ask('enter'));
      const rows = JSON.stringify((await pool.query('SELECT * FROM quorate_requests')).rows);
      const code = /response_code=([^&]+)/.exec(back)![1];
      for (const secret of [values.name, code, ...own.cookies.values()])
        expect(rows).not.toContain(secret);
      expect((await own.finish(back)).status).toBe(200);
      expect(onVerified).toHaveBeenCalledOnce();
      await expectRefusal(own.call('request', START), 429, 'busy');
    },
  );

  test('names the mistake if instances keep requests in their own memory', async () => {
    const [first, second] = [newSite(), newSite({ store: memoryRequestStore() })];
    const own = first.visitor();
    const link = await own.ask('enter');
    await expectRefusal(
      post(second.send, origin, 'response', { state: link.state }),
      500,
      'internal',
    );
    const back = await answerLink(first.send, wallet, link);
    await expectRefusal(newVisitor(second.send, origin, own.cookies).finish(back), 500, 'internal');
    expect(second.onError.mock.calls.map(([error]) => error.message)).toEqual(
      Array(2).fill(expect.stringContaining('one shared store')),
    );
  });

  test('refuses any other form without a fault of its own', async () => {
    const { send, visitor, onError, onVerified } = newSite({ perMinute: 10_000 });
    const own = visitor();
    const { state } = await own.ask('enter');
    const text = fc.oneof(fc.fullUnicodeString(), fc.json(), fc.constant(state));
    const form = fc.dictionary(
      fc.constantFrom('state', 'presentation', 'response_code', 'page'),
      text,
    );
    const step = fc.constantFrom('request', 'response', 'finish');
    const property = fc.asyncProperty(step, fc.oneof(form, fc.string()), async (step, fields) => {
      expect([400, 410, 429]).toContain((await own.call(step, fields)).status);
    });
    await fc.assert(property, { seed: 17, numRuns: 200 });
    expect([onError.mock.calls, onVerified.mock.calls]).toEqual([[], []]);
    expect(await answerLink(send, wallet, await own.ask('enter'))).toBeDefined();
  });

  test('finds its cookies among any others, and no lookalike', () => {
    const reply = new Headers();
    const secret = new Cookies(origin, new Request(origin), reply).add(1);
    const own = reply.getSetCookie()[0].split(';')[0];
    const lookalikes = [`x${own}`, `${own}x`, `a=${own}`, own.replace('__Host-', ''), `a=1,${own}`];
    const others = fc.array(fc.oneof(fc.string(), fc.constantFrom(...lookalikes)));
    const property = fc.property(others, fc.boolean(), others, (before, has, after) => {
      const cookie = [...before, ...(has ? [own] : []), ...after].join('; ');
      const { secrets } = new Cookies(origin, new Request(origin, { headers: { cookie } }), reply);
      expect(secrets).toEqual(has ? [secret] : []);
    });
    fc.assert(property, { seed: 17, numRuns: 300 });
  });
});

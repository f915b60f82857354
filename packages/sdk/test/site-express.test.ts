// A site's server in Express, with its parsers, sessions and proxies.

import { expressSite } from '@quorate/sdk/site/express';
import express from 'express';
import session from 'express-session';
import { beforeAll, expect, test, vi } from 'vitest';

import { origin } from './support/credentials.js';
import {
  answerLink,
  ask,
  expectRefusal,
  listen,
  newVisitor,
  passHolder,
  post,
  RESPONSE,
} from './support/site.js';

let trust, wallet;
beforeAll(async () => void ({ trust, wallet } = await passHolder()));

test.each([
  ['no parser', []],
  ['express.json()', [express.json()]],
  ['express.urlencoded()', [express.urlencoded()]],
  ['express.raw()', [express.raw({ type: '*/*' })]],
])('works after %s', async (_, parsers) => {
  const onVerified = vi.fn((_, req, res) => res.cookie('seen', req.method));
  const own = await listen((origin) =>
    express()
      .use(
        ...parsers,
        expressSite({
          origin,
          trust,
          maxBytes: 20_000,
          requests: { enter: { ask, onVerified } },
        }),
      )
      .get('/page', (_, res) => res.send('page')),
  );
  const visitor = newVisitor(fetch, own);
  await visitor.finish(await answerLink(fetch, wallet, await visitor.ask('enter')));
  expect([...visitor.cookies]).toEqual([['seen', 'POST']]);
  expect(await (await fetch(`${own}/page`)).text()).toBe('page');
  const state = 'a'.repeat(30_000);
  await expectRefusal(post(fetch, own, 'response', { state }), 413, 'limit-exceeded');
  const [body, headers] = [
    new Blob([`state=${state}`]).stream(),
    { 'content-type': 'application/x-www-form-urlencoded' },
  ];
  await expectRefusal(
    fetch(own + RESPONSE, { method: 'POST', body, headers, duplex: 'half' }),
    413,
    'limit-exceeded',
  );
});

test('moves a session’s contents to a new id', async () => {
  const onVerified = (_, req) => (req.session.isIn = true);
  const own = await listen((origin) =>
    express()
      .use(session({ secret: 'a test secret', resave: false, saveUninitialized: false }))
      .use(expressSite({ origin, trust, requests: { enter: { ask, onVerified } } }))
      .get('/', ({ session }, res) =>
        res.json([(session.pages = (session.pages ?? 0) + 1), session.isIn]),
      ),
  );
  const planted = (await fetch(own)).headers.getSetCookie()[0].split(';')[0];
  const visitor = newVisitor(fetch, own, new Map([planted.split('=') as [string, string]]));
  await visitor.finish(await answerLink(fetch, wallet, await visitor.ask('enter')));
  const read = async (cookie) => (await fetch(own, { headers: { cookie } })).json();
  expect(await read(visitor.cookie())).toEqual([2, true]);
  expect(await read(planted)).toEqual([1, null]);
});

test('serves two tabs of a session that ask reads, and no session after it', async () => {
  const requests = { enter: { ask: (_req) => ask, onVerified() {} } };
  const own = await listen((origin) =>
    express()
      .use(session({ secret: 'a test secret', resave: false, saveUninitialized: false }))
      .use(expressSite({ origin, trust, requests }))
      .get('/login', (req, res) => req.session.regenerate(() => res.end())),
  );
  const visitor = newVisitor(fetch, own);
  const backs = [];
  while (backs.length < 3) backs.push(await answerLink(fetch, wallet, await visitor.ask('enter')));
  for (const back of backs.slice(1)) expect((await visitor.finish(back)).status).toBe(200);
  await fetch(`${own}/login`, { headers: { cookie: visitor.cookie() } });
  await expectRefusal(visitor.finish(backs[0]), 403, 'unknown-request');
});

test('says once that a proxy hides the visitors’ addresses', async () => {
  const onError = vi.fn();
  const own = await listen(() =>
    express().use(expressSite({ origin, trust, requests: {}, onError })),
  );
  for (const file of ['return', 'return-style']) await fetch(`${own}/.well-known/quorate/${file}`);
  expect(onError.mock.calls).toMatchObject([[{ message: expect.stringContaining('trust proxy') }]]);
});

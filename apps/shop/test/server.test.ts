import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { answerLink, newVisitor } from '../../../packages/sdk/test/support/site.js';
import { idCard } from '../../../scripts/demo/id-card.mjs';
import { listenOnLoopback } from '../../../scripts/demo/loopback.mjs';
import { createShop } from '../server.js';

let server, wallet;

beforeAll(async () => {
  const local = await startLocalCommittee({ threshold: 2, size: 2, credentials: [idCard] });
  const committee = await Committee.connect(local.file);
  wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
  const attributes = { name: 'n', country: 'PT', birthDate: '1990-05-17', nickname: 'nick' };
  await wallet.request({ committee, type: idCard, attributes });
  committee.close();
  await local.close();
  server = await listenOnLoopback('127.0.0.1', 0);
  server.serve(createShop({ origin: server.origin, wallet: server.url, trust: [local.file] }));
});

afterAll(() => server?.close());

const visitor = (cookies?) => newVisitor(fetch, server.origin, cookies);

async function session(of, method = 'GET') {
  const response = await fetch(`${server.url}api/visitor`, {
    method,
    headers: { cookie: of.cookie() },
  });
  return (await response.json()).customer;
}

const signIn = async (own) => own.finish(await answerLink(fetch, wallet, await own.ask('sign-in')));

test('signs a visitor in under a new session, so that a planted cookie is worth nothing', async () => {
  const planter = visitor();
  const { headers } = await signIn(planter);
  expect(headers.get('Cross-Origin-Opener-Policy')).toBe('same-origin');
  expect(await session(planter)).toMatchObject({ nickname: 'nick', country: 'PT', visits: 1 });

  const own = visitor(new Map(planter.cookies));
  await signIn(own);
  expect(await session(own)).toMatchObject({ visits: 2 });
  expect(await session(planter)).toBeUndefined();
  await session(own, 'DELETE');
  expect(await session(own)).toBeUndefined();
});

test('gives no free article for a card of which one person may have many', async () => {
  const own = visitor();
  const finished = await own.finish(await answerLink(fetch, wallet, await own.ask('article')));
  const init = { method: 'POST', headers: { cookie: own.cookie() } };
  const article = await fetch(`${server.url}api/article`, init);
  expect([finished.status, article.status]).toEqual([200, 403]);
});

test('without a list of revoked cards, tells the visitor to come later and the log why', async () => {
  const policy = { signIn: () => ({ account: 'a' }), decide: () => true };
  const local = await startLocalCommittee({ threshold: 2, size: 2, credentials: [idCard], policy });
  await local.close();
  const logged = vi.spyOn(console, 'error').mockReturnValue();
  onTestFinished(() => logged.mockRestore());
  const { origin, url, serve, close } = await listenOnLoopback('127.0.0.1', 0);
  onTestFinished(close);
  const shop = createShop({ origin, wallet: url, trust: [local.file] });
  serve(shop);
  await expect(shop.refresh()).rejects.toMatchObject({ code: 'stale-list' });

  const response = await fetch(`${url}.well-known/quorate/request`, {
    method: 'POST',
    headers: { origin },
    body: new URLSearchParams({ name: 'sign-in', mode: 'popup', page: url }),
  });
  expect([response.status, await response.json()]).toEqual([
    503,
    { code: 'stale-list', message: expect.stringMatching(/^Signing in is unavailable for now/) },
  ]);
  // From the refresh at the start, and from the visit.
  expect(logged.mock.calls.map(([error]) => error.code)).toEqual(['stale-list', 'stale-list']);
});

test.each([
  ['2028-02-29', '2010-02-28'],
  ['2027-03-01', '2009-03-01'],
])('on %s an adult was born by %s', async (today, max) => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(today) });
  onTestFinished(() => void vi.useRealTimers());
  const { json } = await visitor().ask('sign-in');
  expect(JSON.parse(json).credentials[0].prove).toEqual({ birthDate: { max } });
});

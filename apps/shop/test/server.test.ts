import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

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

/** A browser that keeps the shop's cookie. */
function visitor(cookie = '') {
  return {
    cookie: () => cookie,
    async call(name, body, origin = server.origin) {
      const headers = { cookie, origin, 'content-type': 'application/json' };
      const init = body && { method: 'POST', body: JSON.stringify(body) };
      const response = await fetch(`${server.url}api/${name}`, { headers, ...init });
      cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
      return { status: response.status, body: await response.json() };
    },
  };
}

async function answer(asked) {
  return wallet.present((await asked.call('request', {})).body, { origin: server.origin });
}

test('an answer passes once, in the session that asked, which then gets a new cookie', async () => {
  const [own, other] = [visitor(), visitor()];
  const presentation = await answer(own);
  const planted = visitor(own.cookie());
  const refusal = { status: 400, body: { code: 'unknown-request' } };
  expect(await other.call('presentation', presentation)).toMatchObject(refusal);
  await other.call('request', {});
  expect(await other.call('presentation', presentation)).toMatchObject(refusal);

  const { pseudonym } = presentation;
  const customer = { nickname: 'nick', country: 'PT', pseudonym, visits: 1 };
  expect((await own.call('presentation', presentation)).body).toEqual(customer);
  expect((await own.call('visitor')).body.customer).toEqual(customer);
  expect((await planted.call('visitor')).body.customer).toBeUndefined();
  expect(await own.call('presentation', presentation)).toMatchObject(refusal);
});

test('a changed value, nonsense and a request from another site are refused', async () => {
  const own = visitor();
  const presentation = await answer(own);
  expect((await own.call('presentation', presentation, 'https://other.example')).status).toBe(403);
  presentation.credentials[0].attributes.country = 'ES';
  expect((await own.call('presentation', presentation)).body.code).toBe('invalid-proof');
  for (const nonsense of ['text', [], {}])
    expect((await own.call('presentation', nonsense)).status).toBe(400);
  expect((await own.call('visitor')).body.customer).toBeUndefined();
});

test.each([
  ['2028-02-29', '2010-02-28'],
  ['2027-03-01', '2009-03-01'],
])('on %s an adult was born by %s', async (today, max) => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(today) });
  onTestFinished(() => void vi.useRealTimers());
  const { body } = await visitor().call('request', {});
  expect(body.credentials[0].prove).toEqual({ birthDate: { max } });
});

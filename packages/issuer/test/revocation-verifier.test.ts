// Verifiers and wallets against heads and lists that a test's own server publishes.

import { once } from 'node:events';
import { createServer } from 'node:http';

import { memoryRequestStore, memoryStore, Verifier } from '@quorate/sdk';
import { siteHandler } from '@quorate/sdk/site/server';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';

import { withLists } from '../../sdk/src/site/lists.js';
import {
  answer,
  DAY,
  newWallet,
  openVault,
  origin,
  refusal,
  setClock,
  show,
} from '../../sdk/test/support/credentials.js';
import { answerLink, newVisitor } from '../../sdk/test/support/site.js';
import { listOf, now, revocableCommittee, toScalar, wholeKey } from './support/revocation.js';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const query = { type: 'card' };
const text = (bytes) => Buffer.from(bytes).toString('base64url');
const timeOf = ({ credentials: [{ heads }] }) =>
  Number(Buffer.from(Object.values(heads)[0], 'base64url').readBigUInt64LE(1));

/** Serves what `mirror.files` has. A function there handles the response itself. */
async function startMirror() {
  const mirror = { url: '', files: {}, asked: [] };
  const server = createServer((request, response) => {
    const name = request.url.replace('/revocation/', '');
    const file = mirror.files[name];
    mirror.asked.push(name);
    if (typeof file === 'function') file(response);
    else response.writeHead(file ? 200 : 404).end(file);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  mirror.url = `http://127.0.0.1:${server.address().port}`;
  return mirror;
}

/** A committee that has issued two cards and then stopped, with its key in the test's hands. */
async function setUp() {
  const { nodes, file, request, holder } = await revocableCommittee({ size: 2 });
  const store = memoryStore();
  const [ada, bob, key] = [await newWallet(store), await holder('bob'), await wholeKey(nodes)];
  await request(ada);
  const [{ handle }] = (await (await openVault(store)).read()).credentials;
  await Promise.all(nodes.map((node) => node.stop()));
  const mirror = await startMirror();
  const filesFor = async (handles, time = now()) => {
    const { file, digest } = listOf(handles);
    return { head: await key.head(time, digest), [digest.toString('hex')]: file };
  };
  const publish = async (...given) => (mirror.files = await filesFor(...given));
  const verifier = ({ revocation = {}, ...options } = {}) =>
    new Verifier({
      origin,
      trust: [file],
      revocation: { urls: [mirror.url], ...revocation },
      ...options,
    });
  await publish([1n, 2n]);
  const listed = [1n, toScalar(Buffer.from(handle, 'base64url'))];
  return { file, store, ada, bob, listed, mirror, filesFor, publish, verifier };
}

test('a verifier refreshes every nine minutes, and never in verify or in the background', async () => {
  const { ada, bob, listed, mirror, publish, verifier } = await setUp();
  const store = memoryRequestStore();
  const [first, second] = [verifier({ store }), verifier({ store })];
  const start = Date.now();
  setClock(start);
  expect(mirror.asked).toEqual([]);
  await Promise.all([ada, bob, ada].map((wallet) => show(first, wallet, query)));
  expect(mirror.asked).toHaveLength(2);
  await publish(listed, now() + 1);
  setClock(start + 539_999);
  const { request, presentation } = await answer(second, ada, query);
  expect(mirror.asked).toHaveLength(2);

  setClock(start + 540_000);
  await refusal(show(second, ada, query), 'revoked');
  await show(first, bob, query);
  expect(mirror.asked).toHaveLength(4);
  // A new process, with nothing to ask, and with a request whose list has been replaced.
  mirror.files = {};
  const verified = await verifier({ store }).verify(presentation, {
    request: JSON.stringify(request),
  });
  expect(verified).toMatchObject({ onePerAccount: true });
  expect(verified.request.lists).toBeUndefined();
  expect(mirror.asked).toHaveLength(4);
});

test('in an outage a list serves for maxAge, and then requests stop until a try a minute later works', async () => {
  const { ada, mirror, publish, verifier } = await setUp();
  const [normal, strict] = [verifier(), verifier({ revocation: { maxAge: 3600 } })];
  const start = timeOf(await normal.createRequest(query)) * 1000;
  await strict.refresh();
  mirror.files = {};
  setClock(start + 3601_000);
  await refusal(strict.createRequest(query), 'stale-list');
  await refusal(strict.refresh(), 'stale-list');
  setClock(start + DAY * 1000);
  await normal.refresh();
  await show(normal, ada, query);
  setClock(start + DAY * 1000 + 59_000);
  await publish([]);
  expect((await refusal(normal.createRequest(query), 'stale-list')).message).toMatch(
    /status is 404/,
  );
  setClock(start + DAY * 1000 + 60_000);
  await show(normal, ada, query);
});

test('it takes no head that is stale, from the future, rolled back, foreign or without its file', async () => {
  const { listed, mirror, filesFor, publish, verifier } = await setUp();
  const other = await setUp();
  const honest = await filesFor([7n], now() + 5);
  const [, digest] = Object.keys(honest);
  const bad = [
    await filesFor([], now() - DAY - 5),
    await filesFor([], now() + 660),
    await other.filesFor([], now() + 5),
    { ...honest, head: honest.head.with(1, honest.head[1] ^ 1) },
    { ...honest, head: Buffer.concat([honest.head, Buffer.of(0)]) },
    { ...honest, [digest]: listOf([8n]).file },
    { ...honest, [digest]: Buffer.alloc(2 ** 23 + 32) },
    { head: honest.head },
    {
      head: (response) =>
        response.writeHead(302, { location: `${other.mirror.url}/revocation/head` }).end(),
    },
  ];
  const running = verifier();
  await publish(listed);
  const time = timeOf(await running.createRequest(query));
  for (const files of bad) {
    mirror.files = files;
    await refusal(verifier().createRequest(query), 'stale-list');
    await running.refresh();
    expect(timeOf(await running.createRequest(query))).toBe(time);
  }
  await publish([], time - 1);
  await running.refresh();
  expect(timeOf(await running.createRequest(query))).toBe(time);
  expect(other.mirror.asked).toEqual([]);
});

test('the newest list is had although other addresses lag, hang or withhold it', async () => {
  const { ada, listed, mirror, filesFor, verifier } = await setUp();
  const newest = await filesFor(listed, now() + 5);
  const [silent, withholding, slow] = await Promise.all([0, 1, 2].map(startMirror));
  silent.files = { head: () => undefined };
  withholding.files = { ...newest, [Object.keys(newest)[1]]: () => undefined };
  slow.files = { ...newest, head: (response) => setTimeout(() => response.end(newest.head), 100) };
  // One issuer may have eight addresses.
  const urls = [mirror, silent, ...Array(8).fill(withholding), slow].map(({ url }) => url);
  await refusal(show(verifier({ revocation: { urls } }), ada, query), 'revoked');
});

test('a head that only this verifier was given does not make it fetch on each visit', async () => {
  const { ada, mirror, publish, verifier } = await setUp();
  const [running, start, common] = [verifier(), Date.now(), mirror.files];
  await publish([1n, 2n], now() + 5);
  await running.refresh();
  mirror.files = common;
  await running.refresh();
  mirror.asked = [];
  setClock(start + 290_000);
  await show(running, ada, query);
  expect(mirror.asked).toEqual([]);
});

test('a try that fails, or misses a newer list, is repeated after a minute', async () => {
  const { ada, listed, mirror, filesFor, verifier } = await setUp();
  const [running, start] = [verifier(), Date.now()];
  await running.refresh();
  const newest = await filesFor(listed, now() + 5);
  for (const [k, files] of [{}, { head: newest.head }].entries()) {
    setClock(start + 550_000 + k * 60_000);
    [mirror.files, mirror.asked] = [files, []];
    for (let twice = 0; twice < 2; twice++) await show(running, ada, query);
    expect(mirror.asked.filter((name) => name === 'head')).toHaveLength(1);
  }
  setClock(start + 670_000);
  mirror.files = newest;
  await refusal(show(running, ada, query), 'revoked');
});

test('a head that another server overwrites with an older one comes back, and one from a wrong clock goes', async () => {
  const { file, ada, bob, listed, publish, verifier } = await setUp();
  const [store, start] = [memoryRequestStore(), Date.now()];
  const [running, key] = [
    verifier({ store }),
    `${origin} revocation head ${file.keys.bbs.publicKey}`,
  ];
  await running.refresh();
  const old = await store.get(key);
  await publish(listed, now() + 1);
  await running.refresh();
  await store.put(key, old, start + 1e7);
  await running.createRequest(query);
  await refusal(show(verifier({ store }), ada, query), 'revoked');

  setClock(start + 30 * DAY * 1000);
  await publish([]);
  await running.refresh();
  setClock(start + 5000);
  await publish([]);
  await show(running, bob, query);
});

test("another committee's list does not revoke a card, although it has the same handle", async () => {
  const [own, other] = [await setUp(), await setUp()];
  const [vault, foreign] = [
    await openVault(own.store),
    await (await openVault(other.store)).read(),
  ];
  await vault.update((state) => ({
    ...state,
    credentials: [
      ...state.credentials,
      { ...foreign.credentials[0], handle: state.credentials[0].handle },
    ],
  }));
  await other.publish(own.listed, now() + 1);
  await refusal(
    own.ada.preview(await other.verifier().createRequest(query), { origin }),
    'revoked',
  );
  await show(own.verifier(), own.ada, query);
});

test('a committee without a list is left out, and the others still answer', async () => {
  const [up, down] = [await setUp(), await setUp()];
  const trust = [up, down].map(({ file }) => ({ file, types: ['card'] }));
  const one = up.verifier({ trust });
  await show(one, up.ada, query);
  await refusal(show(one, down.ada, query), 'no-credential');

  // Both have the same list, which one of them then replaces.
  const store = memoryRequestStore();
  const both = () =>
    up.verifier({ trust, store, revocation: { urls: [up.mirror.url, down.mirror.url] } });
  await both().refresh();
  await up.publish(up.listed, now() + 1);
  await both().refresh();
  [up.mirror.files, down.mirror.files] = [{}, {}];
  setClock(Date.now() + 3600_000);
  await show(both(), down.ada, query);
  await refusal(show(both(), up.ada, query), 'revoked');
});

test('on a forged list, a listed wallet, an unlisted one and an empty one behave alike', async () => {
  const { file, ada, bob, listed, filesFor, verifier } = await setUp();
  const request = await verifier().createRequest(query);
  const [key, probe] = [file.keys.bbs.publicKey, listOf(listed)];
  const [[honestDigest], digest] = [Object.keys(request.lists), probe.digest.toString('hex')];
  const withHead = (head, others = {}) => ({
    ...request,
    credentials: [{ ...request.credentials[0], heads: { [key]: text(head), ...others } }],
    lists: { [digest]: text(probe.file) },
  });
  const real = Buffer.from(request.credentials[0].heads[key], 'base64url');
  const valid = (await filesFor(listed)).head;
  const forgeries = [
    { ...request, lists: { [honestDigest]: text(probe.file) } },
    { ...request, lists: { [honestDigest]: '*' } },
    { ...request, lists: undefined },
    withHead(Buffer.concat([real.subarray(0, 9), probe.digest, real.subarray(41)])),
    withHead((await (await setUp()).filesFor(listed)).head),
    withHead((await filesFor(listed, request.time - DAY - 1)).head),
    withHead((await filesFor(listed, request.time + 601)).head),
    withHead(valid, { '00': text(valid) }),
    withHead(valid.subarray(1)),
  ];
  const wallets = [ada, bob, await newWallet()];
  for (const forged of forgeries) {
    const errors = await Promise.all(
      wallets.map((wallet) => refusal(wallet.present(forged, { origin }), 'invalid-list')),
    );
    expect(new Set(errors.map(({ message }) => message)).size).toBe(1);
  }
  expect(await ada.credentials()).toEqual([expect.not.objectContaining({ revoked: true })]);
  await refusal(ada.present(withHead(valid), { origin }), 'revoked');

  await refusal(bob.present({ ...request, version: 1 }, { origin }), 'malformed');
  const many = Object.fromEntries(Array.from({ length: 64 }, (_, k) => [k, text(valid)]));
  await refusal(bob.present(withHead(valid, many), { origin }), 'limit-exceeded');
  const long = { ...request, lists: { [honestDigest]: 'A'.repeat(2 ** 24 + 1) } };
  await refusal(bob.present(long, { origin }), 'limit-exceeded');
});

test('requests neither evict a list nor name it, and a store must be able to keep one', async () => {
  const { ada, mirror, verifier } = await setUp();
  const store = memoryRequestStore({ limit: 1, maxBytes: 2000 });
  await verifier({ store }).refresh();
  mirror.files = {};
  for (let k = 0; k < 3; k++) await show(verifier({ store }), ada, query);
  const { request, presentation } = await answer(verifier({ store }), ada, query);
  const nonce = `revocation tried `.padEnd(43, 'a');
  await refusal(
    verifier({ store }).verify(presentation, { request: { ...request, nonce } }),
    'malformed',
  );

  const lacking = verifier({ store: { ...store, put: undefined, get: async () => undefined } });
  expect((await refusal(lacking.createRequest(query), 'invalid-argument')).message).toMatch(
    /has put/,
  );
  for (const revocation of [
    { maxAge: DAY + 1 },
    { maxAge: 0 },
    { urls: [] },
    { urls: ['file:///x'] },
    { age: 1 },
  ])
    await refusal(() => verifier({ revocation }), 'invalid-argument');
});

test("a link carries heads but no lists, which the wallet gets from the site's origin", async () => {
  const { file, ada, listed, mirror, publish } = await setUp();
  await publish(Array.from({ length: 2100 }, (_, k) => BigInt(k + 1)));
  const onVerified = vi.fn();
  const send = siteHandler({
    origin,
    trust: [file],
    revocation: { urls: [mirror.url] },
    address: () => '192.0.2.1',
    requests: { 'sign-in': { ask: query, onVerified } },
  });
  const visitor = newVisitor(send, origin);
  const link = await visitor.ask('sign-in');
  expect(link.json.length).toBeLessThan(1000);
  await refusal(ada.present(link.json, { origin }), 'invalid-list');

  const fetch = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((url, init) => send(new Request(url, init)));
  const json = await withLists(link);
  expect(fetch.mock.calls).toEqual([
    [
      `${origin}/.well-known/quorate/list/${Object.keys(mirror.files)[1]}`,
      expect.objectContaining({ credentials: 'omit', cache: 'no-store', redirect: 'error' }),
    ],
  ]);
  await visitor.finish(await answerLink(send, ada, { ...link, json }));
  expect(onVerified.mock.calls[0][0].onePerAccount).toBe(true);

  for (const name of ['0'.repeat(64), 'x', ''])
    expect((await send(new Request(`${origin}/.well-known/quorate/list/${name}`))).status).toBe(
      404,
    );
  fetch.mockResolvedValue(new Response(null, { status: 404 }));
  await refusal(withLists(link), 'invalid-list');

  fetch.mockRestore();
  await publish(listed, now() + 1);
  await send.refresh();
  const { credentials } = JSON.parse((await visitor.ask('sign-in')).json);
  expect(credentials[0].heads).not.toEqual(JSON.parse(link.json).credentials[0].heads);
});

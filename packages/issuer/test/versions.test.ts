// A type gains an attribute and another validity, and verifiers follow that from an address.

import { once } from 'node:events';
import { createServer } from 'node:http';

import { Committee, defineCredential, memoryRequestStore, Verifier } from '@quorate/sdk';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { answer, newWallet, origin, refusal, show } from '../../sdk/test/support/credentials.js';
import { keepOwners } from '../src/ceremony/numbering.js';
import { Issuer, startLocalCommittee } from '../src/index.js';

const DAY = 86_400;
const first = defineCredential({ type: 'card', attributes: { name: 'string', nick: 'string' } });
const second = defineCredential({
  type: 'card',
  version: 2,
  validFor: 30 * DAY,
  attributes: { ...first.attributes, age: 'integer' },
});
const other = defineCredential({ type: 'other', attributes: {} });
const values = { name: 'Test Holder', nick: 'n' };

const [nodes, seen] = [[], []];
let before,
  after,
  committee,
  old,
  renewed,
  server,
  url,
  published,
  fetches = 0;

const together = async (act) => (await Promise.all(nodes.map(act)))[0];

beforeAll(async () => {
  const policy = (request) => seen.push(request) > 0;
  while (nodes.length < 2)
    nodes.push(await Issuer.listen({ policy, storage: 'memory', threads: 0 }));
  const issuers = nodes.map(({ card }) => card);
  before = await together((node) =>
    node.generateKeys({ threshold: 2, issuers, credentials: [first] }),
  );
  committee = await Committee.connect(before);
  [old, renewed] = [await newWallet(), await newWallet()];
  for (const wallet of [old, renewed])
    await wallet.request({ committee, type: first, attributes: values });
  await together((node) => node.refresh());
  const terms = { credentials: [second, other], selfAsserted: { card: ['nick'] } };
  after = await together((node) => node.reshare(terms));
  await vi.waitUntil(() => committee.file.epoch === after.epoch, 10_000);

  server = createServer((_, response) => (fetches++, published(response)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}/committee.json`;
});

afterAll(async () => {
  committee?.close();
  server?.close().closeAllConnections();
  await together((node) => node.close());
});

const publish = (file) => (published = (response) => response.end(JSON.stringify(file)));
const verifierFor = (entry, more = {}) => new Verifier({ origin, trust: [entry], ...more });

test('a renewal gives the new version, keeps the old card and the pseudonym, and is charged to the type', async () => {
  const verifier = verifierFor(after);
  const { pseudonym } = await show(verifier, renewed, { type: 'card', pseudonym: true });
  const [card] = await renewed.credentials();
  await refusal(renewed.renew(card.id, { committee, type: second }), 'invalid-attribute');
  await refusal(renewed.renew(card.id, { committee, type: other }), 'invalid-argument');
  const next = await renewed.renew(card.id, { type: second, attributes: { age: 30 } });
  expect(next).toMatchObject({ type: 'card', version: 2, attributes: { ...values, age: 30 } });
  expect(next.expires - Date.now()).toBeLessThanOrEqual(30 * DAY * 1000);
  expect(await renewed.credentials()).toEqual([card, next]);
  expect(seen.at(-1)).toMatchObject({ type: 'card', version: 2, selfAsserted: ['nick'] });
  expect(await show(verifier, renewed, { type: 'card', pseudonym: true })).toMatchObject({
    pseudonym,
    version: 2,
  });
  const { message } = await refusal(
    old.request({ committee, type: first, attributes: values }),
    'unknown-type',
  );
  expect(message).toContain('in version 2');
});

test("a wallet takes no version on the issuers' word alone", async () => {
  const attributes = { ...values, age: 30 };
  const wallet = await newWallet();
  await refusal(wallet.request({ committee, type: 'card', attributes }), 'unknown-type');
  // This one stores the file that it was led to.
  await old.remove((await old.request({ committee, type: other, attributes: {} })).id);
  const [{ id }] = await old.credentials();
  for (const options of [{}, { committee }])
    await refusal(old.renew(id, { ...options, attributes }), 'unknown-type');
  const informed = await Committee.connect(after);
  onTestFinished(() => informed.close());
  expect(await wallet.request({ committee: informed, type: 'card', attributes })).toMatchObject({
    version: 2,
  });
});

test.each([['card'], [first], [second]])(
  'any version that has what is asked for answers (%#)',
  async (type) => {
    const verifier = verifierFor(after);
    const versionFor = async (wallet, query) =>
      (await show(verifier, wallet, { type, ...query })).version ?? 1;
    expect(await versionFor(old, { disclose: ['name'] })).toBe(1);
    expect(await versionFor(renewed, { disclose: ['name'] })).toBe(2);
    expect(await versionFor(renewed, { prove: { age: { min: 18 } } })).toBe(2);
    await refusal(versionFor(old, { disclose: ['age'] }), 'no-credential');
    await refusal(verifier.createRequest({ type, disclose: ['none'] }), 'invalid-attribute');
    await expect(verifier.createRequest({ type, disclose: ['nick'] })).rejects.toThrow(
      'No issuer checks',
    );
  },
);

test('a verifier with the old file is shown the old card', async () => {
  expect(await show(verifierFor(before), renewed, { type: 'card' })).not.toHaveProperty('version');
});

test('a card does not pass for another version, or count twice', async () => {
  const verifier = verifierFor(after);
  const { request, presentation } = await answer(verifier, old, { type: 'card' });
  const as = (version, asked = request) =>
    verifier.verify(
      {
        ...presentation,
        nonce: asked.nonce,
        credentials: [{ ...presentation.credentials[0], version }],
      },
      { request: asked },
    );
  await refusal(as(2), 'invalid-proof');
  await refusal(as(3), 'untrusted-committee');
  await refusal(as('2'), 'malformed');
  await refusal(
    as(1, await verifier.createRequest({ type: 'card', disclose: ['age'] })),
    'untrusted-committee',
  );
  const twice = { type: 'card', disclose: ['name'], also: [{ type: 'card', disclose: ['name'] }] };
  await refusal(show(verifier, renewed, twice), 'unsatisfied');
});

test.each([
  [{ attributes: first.attributes }, 'may only add attributes'],
  [{ attributes: { ...second.attributes, age: 'string' } }, 'may only add attributes'],
  [
    { attributes: { ...second.attributes, age: { type: 'integer', hidden: true } } },
    'may only add attributes',
  ],
  [{ scheme: 'bbs-plus' }, 'may only add attributes'],
  [{ version: 2, validFor: DAY }, 'keeps its definition'],
  [{ ...first, version: 1, validFor: undefined }, 'only the newest version'],
  [{ version: 0 }, 'version must be'],
])('a next version with %j is refused', async (changes, fault) => {
  const credentials = [{ ...second, version: 3, ...changes }];
  await expect(nodes[0].reshare({ credentials })).rejects.toThrow(fault);
});

test('a verifier follows versions and marks over several epochs, and takes on no further type', async () => {
  publish(after);
  fetches = 0;
  const verifier = verifierFor({ file: before, url });
  const query = { type: 'card', disclose: ['age'] };
  await Promise.all([1, 2, 3].map(() => verifier.createRequest(query)));
  expect((await show(verifier, renewed, query)).attributes).toEqual({ age: 30 });
  expect(fetches).toBe(1);
  await refusal(verifier.createRequest({ type: 'other' }), 'unknown-type');
  publish(before);
  await verifier.refresh();
  await expect(verifier.createRequest({ type: 'card', disclose: ['nick'] })).rejects.toThrow(
    'No issuer checks',
  );
});

test("a server that is behind fetches for another's request, but not at every visit", async () => {
  publish(before);
  const store = memoryRequestStore();
  const asking = verifierFor(after, { store });
  const [misled, verifying] = [1, 2].map(() =>
    verifierFor({ file: before, url, types: ['card'] }, { store }),
  );
  for (const each of [misled, verifying]) await each.refresh();
  const { request, presentation } = await answer(asking, renewed, { type: 'card' });
  fetches = 0;
  for (let visit = 0; visit < 3; visit++)
    await refusal(misled.verify(presentation, { request }), 'untrusted-committee');
  expect(fetches).toBe(1);
  publish(after);
  expect(await verifying.verify(presentation, { request })).toMatchObject({ version: 2 });
});

test('nothing but a genuine file of that committee is followed, and a failure changes nothing', async () => {
  const stranger = await startLocalCommittee({ threshold: 2, size: 2, credentials: [second] });
  await stranger.close();
  publish(before);
  const verifier = verifierFor({ file: before, url });
  await verifier.refresh();
  for (const [code, serve] of [
    ['invalid-committee', () => publish(stranger.file)],
    ['invalid-committee', () => publish({ ...stranger.file, epoch: 9, keys: after.keys })],
    ['invalid-committee', () => publish({ ...after, selfAsserted: undefined })],
    ['invalid-committee', () => publish('nonsense')],
    ['unreachable', () => publish('x'.repeat(1 << 20))],
    ['unreachable', () => (published = (response) => response.writeHead(404).end())],
    [
      'unreachable',
      () =>
        (published = (response) => (
          publish(after),
          response.writeHead(302, { location: url }).end()
        )),
    ],
  ]) {
    serve();
    await refusal(verifier.refresh(), code);
    expect(await show(verifier, renewed, { type: 'card' })).not.toHaveProperty('version');
  }
  for (const entry of [
    { file: before },
    { file: before, url, types: undefined },
    { file: before, url: 'file:///x' },
    { file: before, url, every: 0 },
  ])
    await refusal(() => verifierFor(entry), 'invalid-argument');
});

// It drops the type, and its verifier goes on fetching, so it is the last to use the committee.
test('a verifier fetches by the clock, and knows every version of a type that was dropped', async () => {
  const dropped = await together((node) => node.reshare({ credentials: [other] }));
  publish(before);
  const verifier = verifierFor({ file: before, url, every: 1 });
  expect(await show(verifier, renewed, { type: 'card' })).not.toHaveProperty('version');
  publish(dropped);
  await expect
    .poll(() => show(verifier, renewed, { type: 'card' }), { timeout: 10_000 })
    .toMatchObject({ version: 2 });
});

test('an attribute that a version adds goes to the owner that its number was meant for', () => {
  const issuers = nodes.map(({ card }) => card);
  const owned = {
    ...first,
    version: 2,
    attributes: { ...first.attributes, grade: { type: 'string', owner: 2 } },
  };
  const reordered = issuers.toReversed();
  expect(keepOwners({ issuers, credentials: [first] }, reordered, [owned], [])).toEqual(reordered);
  expect(keepOwners({ issuers, credentials: [owned] }, reordered, [owned], [])).toEqual(issuers);
});

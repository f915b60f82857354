import { memoryRequestStore, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToNumberLE, numberToBytesLE } from '@noble/curves/utils.js';
import { blake3 } from '@noble/hashes/blake3.js';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';

import { queryFields } from '../src/credential/query.js';
import { schemasOf } from '../src/protocol/schemas.js';
import { credentials } from '../src/wasm/credentials.js';
import {
  ada,
  answer,
  DAY,
  idCard,
  linkingRuns,
  newWallet,
  openVault,
  origin,
  passphrase,
  refusal,
  setClock,
  show,
  startIssuers,
} from './support/credentials.js';

let issuers, verifier;
beforeAll(async () => void ({ verifier } = issuers = await startIssuers([idCard])));
afterAll(() => issuers?.close());
afterEach(() => vi.useRealTimers());

const inDays = (days) => new Date(Date.now() + days * DAY * 1000);
const queryFor = (changes = {}) => ({
  type: idCard,
  ticket: { scope: crypto.randomUUID(), limit: 3, from: inDays(-1), until: inDays(1), ...changes },
});

async function holder(store = memoryStore()) {
  const wallet = await newWallet(store);
  await wallet.request({ committee: issuers.committee, type: idCard, attributes: ada });
  return wallet;
}

async function copyOf(store) {
  const copy = memoryStore();
  await copy.replace(undefined, await store.read());
  return newWallet(copy);
}

test('three uses pass and share nothing, and a fourth fails in the wallet, also after a renewal', async () => {
  const [wallet, query] = [await holder(), queryFor()];
  const seen = [];
  for (const left of [3, 2, 1]) {
    const request = await verifier.createRequest(query);
    const { ticket } = await wallet.preview(request, { origin });
    expect(ticket).toMatchObject({ scope: query.ticket.scope, limit: 3, left, mayRepeat: false });
    const presentation = await wallet.present(request, { origin });
    await verifier.verify(presentation, { request });
    seen.push(presentation);
  }
  const { presentation: stranger } = await answer(verifier, await holder(), query);
  const [first, second, , other] = [...seen, stranger].map(({ ticket, proof }) =>
    Buffer.concat([Buffer.from(ticket, 'hex'), Buffer.from(proof, 'base64url')]),
  );
  expect(linkingRuns(first, second, other)).toEqual([]);

  const [{ id }] = await wallet.credentials();
  await wallet.renew(id, { attributes: { points: 1 } });
  const { message } = await refusal(show(verifier, wallet, query), 'no-ticket');
  expect(message).toMatch(/spent all 3 tickets that last until 20/);
  await show(verifier, wallet, queryFor());
});

test('a forced use fails at the verifier, and of two racing verifiers one accepts', async () => {
  const [store, query] = [memoryStore(), queryFor({ limit: 1 })];
  await holder(store);
  const shared = memoryRequestStore();
  const outcomes = await Promise.all(
    [1, 2, 3].map(async () => {
      const own = new Verifier({ origin, trust: [issuers.file], store: shared });
      return show(own, await copyOf(store), query).then(
        () => 'passed',
        ({ code }) => code,
      );
    }),
  );
  expect(outcomes.sort()).toEqual(['passed', 'replayed', 'replayed']);
});

test('a changed, missing or differently spelt tag is refused, and spends nothing', async () => {
  const [wallet, query] = [await holder(), queryFor()];
  const [{ request, presentation }, other] = [
    await answer(verifier, wallet, query),
    await answer(verifier, wallet, query),
  ];
  const verify = (ticket) => verifier.verify({ ...presentation, ticket }, { request });
  await refusal(verify(other.presentation.ticket), 'invalid-proof');
  await refusal(verify(undefined), 'invalid-presentation');
  await refusal(verify(presentation.ticket.toUpperCase()), 'malformed');
  await verify(presentation.ticket);
  await verifier.verify(other.presentation, { request: other.request });
});

test("the tags are P / (s + i), by noble's hash and arithmetic", async () => {
  const [store, query] = [memoryStore(), queryFor({ limit: 2 })];
  const wallet = await holder(store);
  const answers = [await answer(verifier, wallet, query), await answer(verifier, wallet, query)];
  const fields = queryFields(answers[0].request, origin, schemasOf(issuers.file));
  const {
    G1,
    fields: { Fr },
  } = bls12_381;
  const base = G1.Point.fromBytes(await credentials.call('ticketBase', fields));
  // Hq of docs/protocol.md.
  const seed = Buffer.from((await (await openVault(store)).read()).seed, 'base64url');
  const hashed = [Buffer.from('quorate-v1/credential/holder-secret'), seed].flatMap((field) => [
    numberToBytesLE(field.length, 8),
    field,
  ]);
  const secret = Fr.create(bytesToNumberLE(blake3(Buffer.concat(hashed), { dkLen: 48 })));
  const tags = [0n, 1n].map((counter) => base.multiply(Fr.inv(secret + counter)).toHex());
  expect(answers.map(({ presentation }) => presentation.ticket).sort()).toEqual(tags.sort());
});

test('racing tabs take different counters, and a crash gives none back', async () => {
  const [store, query] = [memoryStore(), queryFor({ limit: 5 })];
  const tabs = [await holder(store), await newWallet(store)];
  await answer(verifier, tabs[0], query);
  tabs[0].close();
  tabs[0] = await newWallet(store);
  const tries = await Promise.allSettled(
    [0, 1, 0, 1, 0, 1].map((k) => show(verifier, tabs[k], query)),
  );
  expect(tries.map(({ reason }) => reason?.code ?? 'passed').sort()).toEqual([
    ...Array(2).fill('no-ticket'),
    ...Array(4).fill('passed'),
  ]);
});

test('no ticket leaves unless its counter is stored', async () => {
  const store = memoryStore();
  const wallet = await holder(store);
  vi.spyOn(store, 'replace').mockRejectedValueOnce(new Error('full'));
  await refusal(answer(verifier, wallet, queryFor()), 'storage-failed');
});

test('no ticket is spent on a request that has run out', async () => {
  const [wallet, query] = [await holder(), queryFor({ limit: 1 })];
  const request = await verifier.createRequest(query);
  setClock(Date.now() + 601_000);
  await refusal(wallet.present(request, { origin }), 'expired');
  await show(verifier, wallet, query);
});

test('two spellings of a scope share their counters', async () => {
  const [wallet, query] = [await holder(), queryFor({ scope: 'Zo\u00eb', limit: 1 })];
  const { request } = await answer(verifier, wallet, query);
  request.ticket.scope = 'Zoe\u0308';
  await refusal(wallet.present(request, { origin }), 'no-ticket');
});

test('a restore unites the counters, and spends in an open window only after a warning', async () => {
  const [wallet, query] = [await holder(), queryFor()];
  await show(verifier, wallet, query);
  const { wallet: restored } = await Wallet.restore(await wallet.export(), {
    passphrase,
    store: memoryStore(),
  });
  const request = await verifier.createRequest(query);
  expect((await restored.preview(request, { origin })).ticket).toMatchObject({
    left: 2,
    mayRepeat: true,
  });
  await refusal(restored.present(request, { origin }), 'no-ticket');
  await show(verifier, restored, query, { allowRepeat: true });
  await wallet.import(await restored.export(), { passphrase });
  expect((await wallet.preview(request, { origin })).ticket.left).toBe(1);

  setClock(inDays(2));
  await show(verifier, restored, queryFor());
});

test('numbered devices share the tickets out', async () => {
  const [store, query] = [memoryStore(), queryFor()];
  const devices = [await holder(store), await copyOf(store)];
  const use = (number) => show(verifier, devices[number - 1], query, { device: { number, of: 2 } });
  for (const number of [1, 2, 1]) await use(number);
  for (const number of [1, 2]) await refusal(use(number), 'no-ticket');
  await refusal(
    show(verifier, devices[0], query, { device: { number: 3, of: 2 } }),
    'invalid-argument',
  );
});

test('a wallet forgets an old window, and does not take it up again when its clock goes back', async () => {
  const [store, query] = [memoryStore(), queryFor({ limit: 1 })];
  const wallet = await holder(store);
  await show(verifier, wallet, query);
  setClock(inDays(3));
  await show(verifier, wallet, queryFor());
  expect(Object.keys((await (await openVault(store)).read()).tickets.windows)).toHaveLength(1);
  vi.useRealTimers();
  await refusal(show(verifier, wallet, query), 'expired');
});

test('a full store refuses, and forgets nothing before its window has ended', async () => {
  const [store, query] = [memoryStore(), queryFor({ limit: 1 })];
  const wallet = await holder(store);
  const copy = await copyOf(store);
  const small = new Verifier({
    origin,
    trust: [issuers.file],
    store: memoryRequestStore({ limit: 2, maxTickets: 1 }),
  });
  await show(small, wallet, query);
  await refusal(show(small, wallet, queryFor()), 'storage-failed');
  await refusal(show(small, copy, query), 'replayed');
  setClock(inDays(3));
  await show(small, wallet, queryFor());
});

test('a store that stalls past the window accepts nothing', async () => {
  const [wallet, store] = [await holder(), memoryRequestStore()];
  const spend = (...args) => (setClock(inDays(3)), store.spend(...args));
  const slow = new Verifier({ origin, trust: [issuers.file], store: { ...store, spend } });
  await refusal(show(slow, wallet, queryFor()), 'unknown-request');
});

test('terms that would be no limit, or would link, are refused', async () => {
  const query = queryFor();
  const ask = (changes, more = {}, by = verifier) =>
    by.createRequest({ ...query, ticket: { ...query.ticket, ...changes }, ...more });
  await ask({});
  for (const changes of [{ from: new Date() }, { limit: 4 }, { until: inDays(2) }])
    await expect(ask(changes)).rejects.toThrow('This scope has 3 tickets from');
  for (const changes of [
    { limit: 0 },
    { limit: '3' },
    { from: inDays(0.5) },
    { until: '2099-01-01' },
    { scope: undefined },
  ])
    await refusal(ask(changes), 'invalid-argument');
  for (const changes of [{ limit: 1025 }, { until: inDays(400) }])
    await refusal(ask(changes), 'limit-exceeded');
  await expect(ask({}, { pseudonym: true })).rejects.toThrow('would link');
  const store = { ...memoryRequestStore(), spend: undefined };
  await expect(ask({}, {}, new Verifier({ origin, trust: [issuers.file], store }))).rejects.toThrow(
    'has spend',
  );
  setClock(query.ticket.until);
  await ask({ from: query.ticket.until, until: inDays(1) });
});

test('a wallet answers no other terms than usable ones, whatever a site sends', async () => {
  const wallet = await holder();
  const request = await verifier.createRequest(queryFor());
  await refusal(wallet.preview({ ...request, pseudonym: { scope: '' } }, { origin }), 'malformed');
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(0, 1025, 2 ** 32, 2 ** 53 - 1, request.time),
  );
  const property = fc.asyncProperty(
    fc.constantFrom('scope', 'limit', 'from', 'until', 'other'),
    value,
    async (name, given) => {
      const ticket = { ...request.ticket, [name]: given };
      const outcome = await wallet
        .preview({ ...request, ticket }, { origin })
        .catch((error) => error);
      if (outcome instanceof Error) return outcome.code === 'malformed';
      const { limit, from, until } = outcome.ticket;
      return limit >= 1 && limit <= 1024 && from <= new Date() && until > request.time * 1000;
    },
  );
  await fc.assert(property, { seed: 18, numRuns: 100 });
});

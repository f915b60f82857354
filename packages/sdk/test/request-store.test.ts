import { readFileSync } from 'node:fs';

import fc from 'fast-check';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { startLocalCommittee } from '@quorate/issuer';

import { findPostgres, startPostgres } from '../../../test/support/postgres.js';
import { Committee, defineCredential, memoryStore, Verifier, Wallet } from '../src/index.js';
import { postgresRequestStore } from '../src/postgres.js';
import { memoryRequestStore } from '../src/verifier/request-store.js';

const soon = () => Date.now() + 60_000;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const setClock = (now) => vi.spyOn(Date, 'now').mockReturnValue(now);

afterEach(() => vi.restoreAllMocks());

function keepsTheContract(newStore) {
  test('gives a request back until one caller removes it', async () => {
    const store = newStore();
    expect(await store.get('a')).toBeUndefined();
    expect(await store.remove('a')).toBe(false);
    await store.add('a', 'first', soon());
    await store.add('b', 'second', soon() + 0.5);
    expect(await store.get('a')).toBe('first');
    const removed = await Promise.all(times(20, () => store.remove('a')));
    expect(removed.filter(Boolean)).toHaveLength(1);
    expect([await store.get('a'), await store.get('b')]).toEqual([undefined, 'second']);
  });

  test('ends a request at the millisecond of its expiry', async () => {
    const [store, expires] = [newStore(), soon()];
    await store.add('a', 'request', expires);
    setClock(expires - 1);
    expect(await store.get('a')).toBe('request');
    setClock(expires);
    expect(await store.get('a')).toBeUndefined();
    expect(await store.remove('a')).toBe(false);
  });

  test('replaces the request under a key, expired or not', async () => {
    const store = newStore();
    await store.add('a', 'expired', 1);
    await store.add('a', 'live', soon());
    await store.add('a', 'latest', soon());
    expect(await store.get('a')).toBe('latest');
    expect([await store.remove('a'), await store.remove('a')]).toEqual([true, false]);
  });

  test('lets one caller spend a ticket, and keeps that through a flood of requests', async () => {
    const [store, expires] = [newStore(), soon()];
    const spent = await Promise.all(times(20, () => store.spend('tag', expires)));
    expect(spent.filter(Boolean)).toHaveLength(1);
    await Promise.all(times(40, (k) => store.add(`${k}`, 'request', k % 2 ? 1 : soon())));
    setClock(expires - 1);
    await store.add('last', 'request', expires);
    expect([await store.spend('tag', expires), await store.spend('other', expires)]).toEqual([
      false,
      true,
    ]);
  });

  test('keeps text as text', async () => {
    const store = newStore();
    const texts = ["' OR ''='", 'a"; --', '$1 $$ \\ %', '__proto__', 'Zoë 🗝', ''];
    for (const text of texts) await store.add(text, `<${text}>`, soon());
    for (const text of texts) {
      expect(await store.get(text)).toBe(`<${text}>`);
      expect(await store.remove(text)).toBe(true);
    }
  });
}

describe('in memory', () => {
  keepsTheContract(memoryRequestStore);

  test('agrees with a plain list that drops its oldest when over either limit', async () => {
    const key = fc.constantFrom(...'abcdefg');
    const step = fc.tuple(
      fc.constantFrom('add', 'add', 'remove'),
      key,
      fc.string({ maxLength: 12 }),
    );
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 30, maxLength: 60 }),
      async (steps) => {
        const store = memoryRequestStore({ limit: 4, maxBytes: 50 });
        let list = [];
        for (const [action, key, request] of steps) {
          if (action === 'add') await store.add(key, request, soon());
          else expect(await store.remove(key)).toBe(new Map(list).has(key));
          list = list.filter(([other]) => other !== key);
          if (action === 'add') list.push([key, request]);
          while (list.length > 4 || 2 * list.flat().join('').length > 50) list.shift();
          for (const each of 'abcdefg') expect(await store.get(each)).toBe(new Map(list).get(each));
        }
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 50 });
  });

  test('refuses a request that could never fit, and keeps the others', async () => {
    const store = memoryRequestStore({ maxBytes: 100 });
    await store.add('a', 'small', soon());
    await expect(store.add('b', 'x'.repeat(50), soon())).rejects.toMatchObject({
      code: 'limit-exceeded',
    });
    expect(await store.get('a')).toBe('small');
  });

  test.each([{ limit: 0 }, { limit: 1.5 }, { limit: '9' }, { maxBytes: NaN }, { limt: 9 }, null])(
    'refuses the options %j',
    (options) => {
      expect(() => memoryRequestStore(options)).toThrow(
        expect.objectContaining({ code: 'invalid-argument' }),
      );
    },
  );
});

test.each([
  '',
  'Requests',
  '1st',
  'a b',
  'a"b',
  "a'b",
  'a$$',
  'a.b.c',
  'a.',
  'a\n',
  'x'.repeat(64),
  7,
])('refuses the table name %j', (table) => {
  expect(() => postgresRequestStore({ query: vi.fn() }, { table })).toThrow(/^table must be/);
});

test('refuses a client that cannot query', () => {
  expect(() => postgresRequestStore({})).toThrow(/^client must have query/);
});

const programs = findPostgres();

describe.skipIf(!programs)('in PostgreSQL', () => {
  let server;
  let tables = 0;

  beforeAll(async () => void (server = await startPostgres(programs)));
  afterAll(() => server?.close());

  function newPool(options = {}) {
    // Idle connections report it when the server stops.
    const pool = new pg.Pool({ ...server.connection, ...options }).on('error', () => undefined);
    onTestFinished(() => pool.end());
    return pool;
  }

  keepsTheContract(() => postgresRequestStore(newPool(), { table: `contract_${tables++}` }));

  test('closes a request in a table of version 1', async () => {
    const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
    const { committee, request, presentation } = JSON.parse(fixture('presentation-v1.json'));
    const pool = newPool();
    await pool.query(fixture('requests-v1.sql').replaceAll('quorate_requests', 'version_1'));
    setClock(request.time * 1000);
    const store = postgresRequestStore(pool, { table: 'version_1' });
    const verifier = new Verifier({ origin: 'https://shop.example', trust: [committee], store });
    expect((await verifier.verify(presentation, { request })).attributes.name).toBe('Zoë');
    await expect(verifier.verify(presentation, { request })).rejects.toMatchObject({
      code: 'unknown-request',
    });
    await expect(verifier.createRequest({ type: 'ticket' })).resolves.toHaveProperty('nonce');
  });

  test('lets many servers create the table at once', async () => {
    const pools = times(8, () => newPool({ max: 1 }));
    await Promise.all(pools.map((pool) => pool.query('SELECT 1')));
    for (const table of times(10, (round) => `race_${round}`)) {
      await Promise.all(
        pools.map((pool, k) => postgresRequestStore(pool, { table }).add(`${k}`, '', soon())),
      );
      expect((await pools[0].query(`SELECT key FROM ${table}`)).rows).toHaveLength(8);
    }
  });

  test('outlives a restart of the database, with a pool that the app does not listen to', async () => {
    const pool = new pg.Pool(server.connection);
    onTestFinished(() => pool.end());
    const store = postgresRequestStore(pool, { table: 'restarted' });
    await store.add('a', 'request', soon());
    await server.stop();
    await vi.waitUntil(() => pool.totalCount === 0, { timeout: 30_000 });
    await server.start();
    expect(await store.get('a')).toBe('request');
  });

  test('recovers from a database that was down at the start, and from a lost table', async () => {
    const pool = newPool();
    const store = postgresRequestStore(pool, { table: 'late' });
    await server.stop();
    await expect(store.add('a', 'request', soon())).rejects.toMatchObject({
      code: 'storage-failed',
    });
    await server.start();
    await store.add('a', 'request', soon());
    expect(await store.get('a')).toBe('request');
    await pool.query('DROP TABLE late');
    await expect(store.get('a')).rejects.toMatchObject({ code: 'storage-failed' });
    expect(await store.get('a')).toBeUndefined();
  });

  test('sweeps expired rows as new ones come, and no others', async () => {
    const pool = newPool();
    const store = postgresRequestStore(pool, { table: 'swept' });
    const expires = soon();
    await store.add('lasting', '', expires + 1);
    await Promise.all(times(100, (k) => store.add(`old ${k}`, '', expires)));
    setClock(expires);
    for (const key of 'abcd') await store.add(key, '', soon());
    const { rows } = await pool.query('SELECT key FROM swept ORDER BY key');
    expect(rows.map(({ key }) => key)).toEqual([...'abcd', 'lasting']);
  });

  test('works in a schema, under a reserved word, for a role that may not create tables', async () => {
    const [owner, table] = [newPool(), 'shop.order'];
    await owner.query(
      'CREATE SCHEMA shop; CREATE ROLE web LOGIN; GRANT USAGE ON SCHEMA shop TO web',
    );
    const store = postgresRequestStore(newPool({ user: 'web' }), { table });
    await expect(store.get('a')).rejects.toMatchObject({ code: 'storage-failed' });
    await postgresRequestStore(owner, { table }).get('a');
    await owner.query('GRANT SELECT, INSERT, UPDATE, DELETE ON shop."order" TO web');
    await store.add('a', 'request', soon());
    expect(await store.remove('a')).toBe(true);
  });

  test('lets one of two verifiers accept a presentation that both have found open', async () => {
    const card = defineCredential({ type: 'card', attributes: { country: 'string' } });
    const local = await startLocalCommittee({ threshold: 2, size: 2, credentials: [card] });
    onTestFinished(() => local.close());
    const committee = await Committee.connect(local.file);
    const wallet = await Wallet.open({ passphrase: 'correct horse battery', store: memoryStore() });
    await wallet.request({ committee, type: card, attributes: { country: 'NZ' } });
    await committee.close();

    const origin = 'https://shop.example';
    const found = [];
    const verifiers = times(2, () => {
      const store = postgresRequestStore(newPool());
      const get = async (key) => {
        const request = await store.get(key);
        found.push(request);
        await vi.waitUntil(() => found.length >= 2, { timeout: 30_000, interval: 1 });
        return request;
      };
      return new Verifier({ origin, trust: [local.file], store: { ...store, get } });
    });
    const request = await verifiers[0].createRequest({ type: card, disclose: ['country'] });
    const presentation = await wallet.present(request, { origin });
    const outcomes = await Promise.allSettled(
      verifiers.map((verifier) => verifier.verify(presentation, { request })),
    );
    expect(found).toEqual([expect.any(String), expect.any(String)]);
    const results = outcomes.map(({ value, reason }) => value?.attributes.country ?? reason.code);
    expect(results.sort()).toEqual(['NZ', 'unknown-request']);
  });
});

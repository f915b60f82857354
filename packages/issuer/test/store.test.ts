import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import fc from 'fast-check';
import AsyncDatabase from 'libsql/promise';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';

import { findPostgres, startPostgres } from '../../../test/support/postgres.js';
import { AuditPruner } from '../src/member/audit-pruner.js';
import { backUp, restore } from '../src/store/backup.js';
import { connect, Database } from '../src/store/database.js';
import { addHistory } from '../src/store/epochs.js';
import { openStore } from '../src/store/store.js';
import { Store } from '../src/store/store.js';

// Each open would spend most of a second in scrypt. store-formats.test.ts pins the real cost.
vi.mock('node:crypto', async (original) => {
  const crypto = await original();
  const scrypt = (secret, salt, length, _, done) =>
    crypto.scrypt(secret, salt, length, { N: 2 }, done);
  return { ...crypto, scrypt };
});

const secret = 'un secret très bien gardé';
const folder = fs.mkdtempSync(join(tmpdir(), 'quorate-store-'));
const programs = findPostgres();
const opened = [];
let server;

beforeAll(async () => {
  if (programs) server = await startPostgres(programs);
});
afterEach(async () => {
  vi.useRealTimers();
  await Promise.all(opened.splice(0).map((each) => each.close()));
});
afterAll(async () => {
  await server?.close();
  fs.rmSync(folder, { recursive: true });
});

const places = {
  SQLite: () => ({ database: join(folder, randomUUID(), 'issuer.db'), secret }),
  async PostgreSQL() {
    const schema = `s${randomUUID().replaceAll('-', '')}`;
    const client = new pg.Client(server.connection);
    await client.connect();
    await client.query(`CREATE SCHEMA ${schema}`);
    await client.end();
    const { host, port, user, database } = server.connection;
    const query = `host=${host}&port=${port}&options=-csearch_path%3D${schema}`;
    return { database: `postgres://${user}:hunter2@localhost/${database}?${query}`, secret };
  },
};

async function track(opening) {
  const value = await opening;
  opened.push(value);
  return value;
}
const open = (storage, options) => track(openStore(storage, options));

/** Runs a statement behind the store's back. */
async function raw(storage, statement, ...values) {
  const driver = await track(connect(storage.database, true));
  return driver.write((sql) => sql(statement, ...values));
}

const epoch = (number, parent) => ({
  epoch: number,
  digest: `d${number}`,
  parent: parent && `d${parent}`,
  certificate: Uint8Array.of(0, number, 255),
});
const share = (number, digest = `d${number}`) => ({
  epoch: number,
  digest,
  secret: new TextEncoder().encode(`the share of ${digest}`),
});
const charge = (changes) => ({
  nonce: randomUUID(),
  expires: Date.now() + 60_000,
  committee: 'd1',
  kind: 'credential',
  type: 'id-card',
  key: 'bbs',
  signers: [1, 2],
  peers: ['b0b'],
  account: 'alice',
  quota: undefined,
  ticket: randomUUID(),
  ...changes,
});
const fails = (promise, code, words = '') =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
const events = async (store) => (await store.audit(0, 10_000)).map(({ event }) => event);
const numbers = (epochs) => epochs.map((each) => each.epoch);

async function serving(place) {
  const storage = await place();
  const store = await open(storage);
  await store.addShare(share(1));
  await store.adopt([epoch(1)]);
  return { storage, store };
}

for (const [name, place] of Object.entries(places)) {
  describe.skipIf(name === 'PostgreSQL' && !programs)(`a store in ${name}`, () => {
    it('gets one identity when several processes make it at once', async () => {
      const storage = await place();
      await fails(open(storage, { create: false }), 'invalid-argument', 'quorate init');
      const stores = await Promise.all([1, 2, 3].map(() => open(storage)));
      (await stores[0].identitySeed()).fill(0);
      const seed = await (await open(storage, { create: false })).identitySeed();
      expect(seed).toHaveLength(32);
      for (const store of stores) expect(await store.identitySeed()).toEqual(seed);
    });

    it('opens with its secret however that is typed, and with no other', async () => {
      const { storage } = await serving(place);
      const typed = await open({ ...storage, secret: `\ufeff ${secret.normalize('NFD')}\r\n` });
      expect(await typed.share('d1')).toEqual(share(1).secret);
      await fails(open({ ...storage, secret: `${secret}!` }), 'wrong-passphrase');
      await fails(open({ ...storage, secret: ' fifteen letters ' }), 'invalid-argument', '16');
    });

    it('binds each share to its row', async () => {
      const { storage, store } = await serving(place);
      await store.addShare(share(1, 'other'));
      const [row] = await raw(storage, "SELECT secret FROM issuer_shares WHERE digest = 'd1'");
      expect(Buffer.from(row.secret).includes('the share')).toBe(false);
      await raw(storage, "UPDATE issuer_shares SET secret = $1 WHERE digest = 'other'", row.secret);
      await fails(store.share('other'), 'damaged');
      await raw(storage, 'UPDATE issuer_shares SET epoch = 2');
      await fails(store.share('d1'), 'damaged');
    });

    it('refuses a newer schema, even while running', async () => {
      const { storage, store } = await serving(place);
      await raw(storage, 'INSERT INTO issuer_migrations VALUES (99, 0)');
      await fails(open(storage), 'unsupported-version');
      await fails(store.charge(charge()), 'unsupported-version');
    });

    it('adopts the higher branch, and erases the shares that it outdates', async () => {
      const { store } = await serving(place);
      for (const each of [share(2), share(3), share(3, 'lost'), share(4)]) {
        await store.addShare(each);
      }
      expect(await store.adopt([epoch(2, 1)])).toBe(true);
      expect(await store.adopt([epoch(3, 1)])).toBe(true);
      expect(await store.adopt([epoch(3, 1)])).toBe(false);
      expect(await store.tip()).toEqual([epoch(1), epoch(3, 1)]);
      const { head, shares } = await store.summary();
      expect(head).toEqual({ epoch: 3, digest: 'd3', since: expect.any(Number) });
      expect(shares.map(({ digest }) => digest)).toEqual(['d3', 'd4']);
      expect(await store.share('d1')).toBeUndefined();
      expect(await store.charge(charge())).toEqual({ cause: 'old-epoch' });
    });

    it('keeps its chain free of gaps', async () => {
      const { store } = await serving(place);
      await store.adopt([epoch(5, 4), epoch(6, 5)]);
      await store.write((sql) => addHistory(sql, [epoch(1), epoch(2, 1)]));
      expect(numbers(await store.chain(0, 9))).toEqual([5, 6]);
      await store.write((sql) => addHistory(sql, [epoch(1), epoch(4, 1)]));
      await store.write((sql) => addHistory(sql, [epoch(1), epoch(4, 1)]));
      expect(numbers(await store.chain(1, 2))).toEqual([4, 5]);
    });

    it('refuses replays and banned peers, and records nothing of a refusal', async () => {
      const { storage, store } = await serving(place);
      const other = await open(storage);
      const [first, second] = [charge(), charge({ key: 'vrf' })];
      expect(await store.obstacle(first)).toBeUndefined();
      const twice = await Promise.all([store.charge(first), store.charge(first)]);
      expect(twice).toEqual([undefined, { cause: 'replayed' }]);
      expect(await other.obstacle(first)).toEqual({ cause: 'replayed' });
      await other.ban('b0b', 'cheated\0');
      await other.ban('b0b', 'again');
      expect((await store.summary()).bans).toMatchObject([{ peer: 'b0b', reason: 'cheated\0' }]);
      expect(await store.charge(second)).toEqual({ cause: 'banned', peer: 'b0b' });
      expect([await other.liftBan('b0b'), await other.liftBan('b0b')]).toEqual([true, false]);
      expect(await store.charge(second)).toBeUndefined();
      expect(await other.counts()).toEqual({ bbs: 1, 'bbs-plus': 0, vrf: 1 });
      expect(await events(other)).toEqual(['epoch', 'issued', 'banned', 'lifted', 'issued']);
    });

    it('applies quotas as a plain list of charges would', async () => {
      const { store } = await serving(place);
      vi.useFakeTimers({ toFake: ['Date'] });
      const quotas = fc.record({ limit: fc.nat(3), period: fc.constantFrom(undefined, 1000) });
      const steps = fc.array(fc.tuple(fc.constantFrom(0, 1, 250, 500, 2000), fc.nat(5)), {
        minLength: 10,
        maxLength: 20,
      });
      let issued = 0;
      const property = fc.asyncProperty(quotas, steps, async (quota, requests) => {
        const account = randomUUID();
        let counted = [];
        for (const [seconds, ticket] of requests) {
          vi.setSystemTime(Date.now() + seconds * 1000);
          counted = counted.filter(({ until }) => until === undefined || until > Date.now());
          const isRepeat = counted.some((each) => each.ticket === ticket);
          const isOver = !isRepeat && counted.length >= quota.limit;
          expect(await store.charge(charge({ account, quota, ticket: `${ticket}` }))).toEqual(
            isOver ? { cause: 'quota', until: counted[0]?.until } : undefined,
          );
          if (isOver) continue;
          issued++;
          const until = quota.period && Date.now() + quota.period * 1000;
          if (!isRepeat) counted.push({ ticket, until });
        }
      });
      await fc.assert(property, { seed: 7, numRuns: 20 });
      expect((await store.counts()).bbs).toBe(issued);
      expect(await events(store)).toHaveLength(1 + issued);
    });

    it('allows 64 free repeats of a ticket, and charges the next', async () => {
      const { store } = await serving(place);
      const repeat = () => store.charge(charge({ ticket: 'same', quota: { limit: 1 } }));
      const obstacles = await Promise.all(Array.from({ length: 66 }, repeat));
      expect(obstacles.filter(Boolean)).toEqual([{ cause: 'quota' }]);
    });

    it('keeps accounts, kinds and types apart, whatever their text', async () => {
      const { store } = await serving(place);
      const accounts = ['a', 'a\0', 'a\0b', '\ud800', '\ufffd', "'; --$1", 'x'.repeat(10_000)];
      const meters = [...accounts.map((account) => ({ account })), {}, { type: 'b' }];
      meters.push({ kind: 'messages', type: undefined }, { kind: 'evaluation', type: undefined });
      const round = (ticket) =>
        Promise.all(
          meters.map((meter) => store.charge(charge({ ...meter, ticket, quota: { limit: 1 } }))),
        );
      expect(await round('one')).toEqual(meters.map(() => undefined));
      expect(await round('two')).toEqual(meters.map(() => ({ cause: 'quota' })));
      const entries = await store.audit(1, accounts.length);
      expect(entries.map(({ details }) => details.account)).toEqual(accounts);
    });

    it('gives the last unit to one of two replicas', async () => {
      const { storage, store } = await serving(place);
      const replicas = [store, await open(storage)];
      for (let round = 0; round < 20; round++) {
        const terms = { account: `${round}`, quota: { limit: 1 } };
        const outcomes = await Promise.all(replicas.map((each) => each.charge(charge(terms))));
        expect(outcomes.filter(Boolean)).toEqual([{ cause: 'quota' }]);
      }
    });

    it('makes a charge wait for a ban that is being written, while reads go on', async () => {
      const { storage, store } = await serving(place);
      const driver = await track(connect(storage.database, true));
      let charged;
      await driver.write(async (sql) => {
        await sql(`INSERT INTO issuer_bans VALUES ('b0b', '""', 0)`);
        charged = store.charge(charge());
        await new Promise((resolve) => setTimeout(resolve, 100));
        expect((await store.summary()).bans).toEqual([]);
      });
      expect(await charged).toEqual({ cause: 'banned', peer: 'b0b' });
    });

    it('sweeps what has expired, and nothing else', async () => {
      const { storage, store } = await serving(place);
      const quota = { limit: 9, period: 60 };
      await Promise.all([1, 2, 3].map(() => store.charge(charge({ quota }))));
      await store.charge(charge({ account: 'bob', quota: { limit: 1 }, expires: 2 ** 50 }));
      vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
      await store.charge(charge());
      expect(await raw(storage, 'SELECT 1 FROM issuer_nonces')).toHaveLength(2);
      expect(await raw(storage, 'SELECT 1 FROM issuer_charges')).toHaveLength(1);
    });

    it('prunes old issuances from the audit log, and those from before only when told to', async () => {
      const { store } = await serving(place);
      const DAY = 86_400;
      const pass = (days) => vi.setSystemTime(Date.now() + days * DAY * 1000);
      const issue = (account) => store.charge(charge({ account }));
      const onEvent = vi.fn();
      const prune = async (retention, isClockRight = true) => {
        const pruner = new AuditPruner({ store, onEvent }, retention);
        for (let step = 0; step < 3; step++) await pruner.tick(isClockRight);
        const entries = await store.audit(0, 99);
        return entries.map(({ event, details }) => details.account ?? event).join(' ');
      };
      vi.useFakeTimers({ toFake: ['Date'] });
      await issue('before');
      await prune(undefined, false);
      await issue('old');
      await store.ban('e7e', 'cheated');
      pass(2);
      await issue('young');
      await issue('last');
      pass(399);
      expect(await prune('forever')).toBe('epoch before old banned young last');
      expect(await prune(undefined, false)).toBe('epoch before old banned young last');
      expect(await prune(undefined)).toBe('epoch before banned young last');
      expect(onEvent.mock.calls).toEqual([[{ type: 'audit-pruned', entries: 1 }]]);
      expect(await prune(30 * DAY)).toBe('epoch banned last');
      await issue('next');
      expect((await store.audit(0, 99)).map(({ id }) => id)).toEqual([1, 4, 6, 7]);
      expect(await store.counts()).toEqual({ bbs: 5, 'bbs-plus': 0, vrf: 0 });
    });

    it('binds an account to one commitment at a time', async () => {
      const { store } = await serving(place);
      vi.useFakeTimers({ toFake: ['Date'], now: 100 });
      const enrol = (commitment, until, now) =>
        store.enrol({ account: 'a\0', commitment, until, now }, 'd1');
      expect(await enrol('c1', 100, 0)).toBeUndefined();
      expect(await enrol('c1', 50, 0)).toBeUndefined();
      expect(await enrol('c2', 200, 99)).toBe(100);
      expect(await enrol('c2', 200, 100)).toBeUndefined();
      expect([await store.unenrol('a'), await store.unenrol('a\0')]).toEqual([false, true]);
      expect(await enrol('c3', 300, 101)).toBeUndefined();
    });

    it('changes the order atomically, and audits only changes of state', async () => {
      const { storage, store } = await serving(place);
      const other = await open(storage);
      await store.updateOrder(() => ({ id: 'o', kind: 'refresh', state: 'ordered', deadline: 0 }));
      const bump = (order) => ({ ...order, deadline: order.deadline + 1 });
      await Promise.all([store, other, store, other].map((each) => each.updateOrder(bump)));
      const refusal = new Error('no');
      const object = () => {
        throw refusal;
      };
      await expect(store.updateOrder(object)).rejects.toBe(refusal);
      await store.updateOrder((order) => ({ ...order, state: 'running' }));
      expect((await other.summary()).order).toMatchObject({ state: 'running', deadline: 4 });
      expect(await events(store)).toEqual(['epoch', 'ceremony', 'ceremony']);
    });

    it("keeps each replica's latest report", async () => {
      const { store } = await serving(place);
      for (const replica of [1, 2]) await store.report(replica, { replica, ready: false });
      await store.report(2, { replica: 2, ready: true });
      await store.report(1, undefined);
      expect(await store.reports()).toMatchObject([{ status: { replica: 2, ready: true } }]);
    });

    it('finishes what is under way when it closes', async () => {
      const { storage, store } = await serving(place);
      await Promise.all([store.charge(charge()), store.close()]);
      await fails(store.summary(), 'closed');
      expect((await (await open(storage)).counts()).bbs).toBe(1);
    });

    it.each(['node', 'migrations', 'counts'])('fails with issuer_%s emptied', async (table) => {
      const { storage, store } = await serving(place);
      await raw(storage, `DELETE FROM issuer_${table}`);
      await fails(store.charge(charge()), 'storage-failed', 'emptied');
      expect(await raw(storage, 'SELECT 1 FROM issuer_nonces')).toEqual([]);
      if (table !== 'counts') await fails(open(storage), 'storage-failed', 'emptied');
    });

    for (const [target, targetPlace] of Object.entries(places)) {
      it.skipIf(target === 'PostgreSQL' && !programs)(`is restored into ${target}`, async () => {
        const { storage, store } = await serving(place);
        const quota = { limit: 600 };
        const charges = Array.from({ length: 600 }, () => charge({ quota }));
        await Promise.all(charges.map((each) => store.charge(each)));
        await store.ban('e7e', 'cheated');
        await store.enrol({ account: 'alice', commitment: 'c1', until: 9, now: 0 }, 'd1');
        await store.report(1, { replica: 1 });
        const approval = { id: 'o', kind: 'reshare', proposal: { threshold: 2 } };
        await store.updateOrder(() => ({ ...approval, state: 'running', deadline: 1 }));

        const backup = await backUp(storage);
        expect(Buffer.from(backup).includes('alice')).toBe(false);
        const destination = await targetPlace();
        await restore(destination, backup);
        await fails(restore(destination, backup), 'invalid-argument', 'already holds');

        const copy = await open(destination, { create: false });
        const order = { ...approval, state: 'approved' };
        expect(await copy.summary()).toEqual({ ...(await store.summary()), order });
        expect(await copy.identitySeed()).toEqual(await store.identitySeed());
        expect(await copy.share('d1')).toEqual(share(1).secret);
        expect(await copy.tip()).toEqual([epoch(1)]);
        expect(await copy.counts()).toEqual(await store.counts());
        expect(await copy.reports()).toEqual([]);
        expect(await copy.charge(charges[599])).toEqual({ cause: 'replayed' });
        expect(await copy.charge(charge({ quota }))).toEqual({ cause: 'quota' });
        expect(
          await copy.enrol({ account: 'alice', commitment: 'c2', until: 9, now: 0 }, 'd1'),
        ).toBe(9);
        expect(await copy.audit(0, 999)).toEqual([
          ...(await store.audit(0, 999)),
          expect.objectContaining({ event: 'restored' }),
        ]);
      });
    }
  });
}

describe('a SQLite file', () => {
  const contents = ({ database }) =>
    Buffer.concat(['', '-wal', '-shm'].map((suffix) => fs.readFileSync(database + suffix)));

  it('is private, or refused', async () => {
    const { storage } = await serving(places.SQLite);
    expect(fs.statSync(dirname(storage.database)).mode & 0o777).toBe(0o700);
    for (const file of ['', '-wal', '-shm'].map((suffix) => storage.database + suffix)) {
      expect(fs.statSync(file).mode & 0o777).toBe(0o600);
      fs.chmodSync(file, 0o640);
      await fails(open(storage), 'storage-failed', `chmod 600 '${fs.realpathSync(file)}'`);
      fs.chmodSync(file, 0o600);
    }
  });

  it.each([false, true])('keeps no trace of an old share (reader: %s)', async (hasReader) => {
    const { storage, store } = await serving(places.SQLite);
    const [row] = await raw(storage, 'SELECT secret FROM issuer_shares');
    const hasTrace = () => contents(storage).includes(row.secret.subarray(-32));
    await store.addShare(share(2));
    expect(hasTrace()).toBe(true);
    if (hasReader) {
      const reader = await track(connect(storage.database, false));
      await reader.read(() => store.adopt([epoch(2, 1)]));
      await store.summary();
    } else {
      await store.adopt([epoch(2, 1)]);
    }
    expect(hasTrace()).toBe(false);
  });

  it.each([
    ['deleted', (path) => fs.rmSync(path)],
    ['robbed of its log', (path) => fs.rmSync(`${path}-wal`)],
    ['truncated', (path) => fs.truncateSync(path)],
    ['replaced', (path, other) => fs.renameSync(other, path)],
    ['overwritten', (path, other) => fs.copyFileSync(other, path)],
  ])('takes no write once it is %s', async (_, harm) => {
    const { storage, store } = await serving(places.SQLite);
    const other = await serving(places.SQLite);
    await other.store.close();
    expect(await store.charge(charge())).toBeUndefined();
    harm(storage.database, other.storage.database);
    await fails(store.charge(charge()), 'storage-failed');
    await fails(store.ban('b0b', 'cheated'), 'storage-failed');
  });

  it('refuses while it is full, and loses nothing', async () => {
    const database = await Database.open(places.SQLite(), true);
    const store = await track(new Store(database));
    const allow = (pages) => database.write((sql) => sql(`PRAGMA max_page_count = ${pages}`));
    await store.adopt([epoch(1)]);
    await allow(1);
    let [issued, last] = [0];
    const fill = async () => {
      for (; issued < 1000; issued++) await store.charge((last = charge()));
    };
    await fails(fill(), 'storage-failed', 'full');
    expect((await store.counts()).bbs).toBe(issued);
    expect(await events(store)).toHaveLength(1 + issued);
    await allow(10_000);
    expect(await store.charge(last)).toBeUndefined();
  });

  it('groups concurrent charges into few writes', async () => {
    const database = await Database.open(places.SQLite(), true);
    const store = await track(new Store(database));
    await store.adopt([epoch(1)]);
    const write = vi.spyOn(database.driver, 'write');
    await Promise.all(Array.from({ length: 100 }, () => store.charge(charge())));
    expect(write).toHaveBeenCalledTimes(2);
  });

  it('commits off the event loop, and answers only then', async () => {
    const { store } = await serving(places.SQLite);
    const { exec } = AsyncDatabase.prototype;
    let [sync, isCharged] = [undefined, false];
    const slowDisk = vi
      .spyOn(AsyncDatabase.prototype, 'exec')
      .mockImplementationOnce(function (text) {
        return new Promise((resolve) => (sync = resolve)).then(() => exec.call(this, text));
      });
    const charged = store.charge(charge()).then(() => (isCharged = true));
    await vi.waitUntil(() => sync);
    expect([slowDisk.mock.calls, isCharged]).toEqual([[['COMMIT']], false]);
    expect(store.delay).toBeGreaterThan(0);
    slowDisk.mockRestore();
    sync();
    await charged;
    expect([store.delay, (await store.counts()).bbs]).toEqual([0, 1]);
  });

  it('is left alone if it is no database', async () => {
    const database = join(folder, 'notes.txt');
    fs.writeFileSync(database, 'not a database', { mode: 0o600 });
    await fails(open({ database, secret }), 'storage-failed', 'not a database');
    expect(fs.readFileSync(database, 'utf8')).toBe('not a database');
  });
});

describe.skipIf(!programs)('a PostgreSQL server', () => {
  it('fails calls while it is down, without the password, and serves once it is back', async () => {
    const { storage, store } = await serving(places.PostgreSQL);
    const pending = charge();
    await server.stop();
    try {
      for (const call of [() => store.charge(pending), () => store.tip(), () => open(storage)]) {
        const error = await call().catch((thrown) => thrown);
        expect(error.code).toBe('storage-failed');
        expect(error.stack).not.toContain('hunter2');
        expect(error.cause).toBeUndefined();
      }
    } finally {
      await server.start();
    }
    expect(await store.charge(pending)).toBeUndefined();
  });

  it('takes the lock from a replica that froze', async () => {
    const { storage, store } = await serving(places.PostgreSQL);
    const frozen = await track(connect(storage.database, true));
    await fails(
      frozen.write(() => store.charge(charge())),
      'storage-failed',
    );
    expect((await store.counts()).bbs).toBe(1);
  });
});

describe('storage options', () => {
  it('give each store in memory its own identity', async () => {
    const [one, other] = [await open(), await open()];
    expect(await one.identitySeed()).not.toEqual(await other.identitySeed());
  });

  it.each([
    ['an empty database', ''],
    ['a number', 7],
    ["SQLite's name for memory", ':memory:'],
    ['another scheme', `mysql://me:hunter2@/?host=${folder}`],
    ['an unescaped password', `postgres://me:1/hunter2@localhost?host=${folder}`],
  ])('refuse %s without repeating it', async (_, database) => {
    const error = await open({ database, secret }).catch((thrown) => thrown);
    expect(error.code).toBe('invalid-argument');
    expect(error.message).not.toContain('hunter2');
  });
});

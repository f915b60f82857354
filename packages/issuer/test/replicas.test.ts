import { existsSync } from 'node:fs';

import { Committee } from '@quorate/sdk';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { findPostgres, startPostgres } from '../../../test/support/postgres.js';
import { newWallet } from '../../sdk/test/support/credentials.js';
import { SigningExchange } from '../src/signing/exchange.js';
import { snapshot } from '../src/store/backup.js';
import { Database } from '../src/store/database.js';
import { card, policy, requester } from './support/accounts.js';
import {
  allLinked,
  cardsOf,
  durableNode,
  freePort,
  SECRET,
  signWith,
  until,
} from './support/nodes.js';
import { allDone, verdict } from './support/revocation.js';

const programs = findPostgres();

describe.skipIf(!programs)('with two replicas for each operator on PostgreSQL', () => {
  let postgres;
  let databases = 0;
  beforeAll(async () => (postgres = await startPostgres(programs!)) && undefined);
  afterAll(() => postgres?.close());
  afterEach(() => vi.restoreAllMocks());

  async function startOperator(options) {
    const name = `operator${++databases}`;
    const client = new pg.Client(postgres.connection);
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
    const { user, host } = postgres.connection;
    const storage = { database: `postgres://${user}@/${name}?host=${host}`, secret: SECRET };
    const ports = [await freePort(), await freePort()];
    const [url, ...replicas] = ports.map((port) => `ws://127.0.0.1:${port}`);
    return Promise.all(
      ports.map((port, k) =>
        durableNode({ ...options, storage, port, url, replicas, replica: k + 1 }),
      ),
    );
  }

  async function start(size, { credentials = [], ...options } = {}) {
    const operators = [];
    while (operators.length < size) operators.push(await startOperator(options));
    const firsts = operators.map(([first]) => first);
    const terms = { threshold: 2, issuers: cardsOf(firsts), credentials };
    const [file] = await Promise.all(firsts.map(({ issuer }) => issuer.generateKeys(terms)));
    await allLinked(operators.flat(), 1);
    return { operators, file };
  }

  const issued = ({ events }) => events.filter(({ outcome }) => outcome === 'issued').length;

  test('any replicas sign together, also after a refresh and with one of each down', async () => {
    const { operators, file } = await start(3);
    const all = operators.flat();
    // Each wallet picks its replicas at random, and then its signers for each request.
    for (let wallets = 0; all.some((node) => issued(node) === 0); wallets++) {
      expect(wallets).toBeLessThan(40);
      const committee = await Committee.connect(file);
      for (let k = 0; k < 4; k++) await committee.sign({ messages: [Uint8Array.of(k)] });
      committee.close();
    }
    await expect(operators[0][1].issuer.refresh()).rejects.toThrow('replica 1');
    await operators[0][0].issuer.refresh();
    await allLinked(all, 2);
    expect(operators[1].map(({ storage }) => existsSync(storage.backup))).toEqual([true, false]);
    await Promise.all(
      [operators[0][0], operators[1][1], ...operators[2]].map((node) => node.stop()),
    );
    expect(await signWith(file)).toEqual([1, 2]);
    expect(all.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('a backup in progress does not keep the table of shares locked', async () => {
    const [{ storage }] = await startOperator({});
    const database = await Database.open(storage, false);
    onTestFinished(() => database.driver.close());
    const read = database.read.bind(database);
    let locks;
    vi.spyOn(database, 'read').mockImplementation((work) =>
      read(async (sql) => {
        await work(sql);
        locks = await sql(
          "SELECT 1 FROM pg_locks WHERE pid = pg_backend_pid() AND relation = 'issuer_shares'::regclass",
        );
      }),
    );
    await snapshot(database);
    expect(locks).toEqual([]);
  });

  test('a quota holds across replicas that race', async () => {
    const { operators, file } = await start(2, { policy, quotas: { messages: { limit: 3 } } });
    const committees = await Promise.all(Array.from({ length: 16 }, () => Committee.connect(file)));
    onTestFinished(() => committees.forEach((committee) => committee.close()));
    const ask = (committee, k) => committee.sign({ messages: [Uint8Array.of(k)], token: 'ada' });
    const results = await Promise.allSettled(committees.map(ask));
    const refusals = results.flatMap(({ reason }) => reason ?? []);
    expect(refusals.length).toBeGreaterThanOrEqual(13);
    for (const { message } of refusals) expect(message).toMatch(/used? up its quota/);
    await until(() => operators.flat().every(({ issuer }) => issuer.status().sessions === 0));
    const counts = operators.map(([first, second]) => issued(first) + issued(second));
    expect(Math.max(...counts)).toBe(3);
    expect(await signWith(file, { token: 'bo' })).toEqual([1, 2]);
  });

  test('an order is signed without the first replicas, and every replica serves its list', async () => {
    const { operators, file } = await start(2, { policy, credentials: [card] });
    const [wallet, all] = [await newWallet(), operators.flat()];
    await requester(file)(wallet);
    await Promise.all(operators.map(([, second]) => second.issuer.reset('ada')));
    await allDone(all, 'ada');
    expect(await verdict(file, wallet)).toBe('revoked');
    await requester(file)(wallet);
    await Promise.all(operators.map(([first]) => first.stop()));
    const seconds = operators.map(([, second]) => second);
    await Promise.all(seconds.map(({ issuer }) => issuer.revoke('ada')));
    await allDone(seconds, 'ada', 2);
    expect(await verdict(file, wallet)).toBe('revoked');
    expect(all.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test("one replica's ban is in force on the other, and so is its lifting", async () => {
    const { operators, file } = await start(2);
    const { sendAndReceive } = SigningExchange.prototype;
    const cheat = vi
      .spyOn(SigningExchange.prototype, 'sendAndReceive')
      .mockImplementation(function (sent) {
        if (this.route.peers.join() === '2') {
          sent[0][200] ^= 1;
          cheat.mockRestore();
        }
        return sendAndReceive.call(this, sent);
      });
    await expect(signWith(file, { timeout: 3_000 })).rejects.toMatchObject({ code: 'no-quorum' });
    await until(() =>
      operators[1].every(({ issuer }) =>
        issuer.status().links.every(({ state }) => state === 'banned'),
      ),
    );
    await operators[1][0].store((store) => store.liftBan(file.issuers[0].identity.slice(0, 64)));
    await allLinked(operators.flat(), 1);
  });

  test('without the database nothing is issued, and with it again all goes on', async () => {
    const { operators, file } = await start(2);
    await postgres.stop();
    await expect(signWith(file, { timeout: 5_000 })).rejects.toThrow('its storage has failed');
    await until(() => operators.flat().every(({ issuer }) => !issuer.status().ready));
    await postgres.start();
    await allLinked(operators.flat(), 1);
    expect(await signWith(file)).toEqual([1, 2]);
    expect(await operators[0][0].store((store) => store.counts())).toMatchObject({ bbs: 1 });
  });
});

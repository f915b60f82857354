import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import pg from 'pg';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';

import { findPostgres, startPostgres } from '../../../test/support/postgres.js';
import { restore } from '../src/store/backup.js';
import { openStore } from '../src/store/store.js';

const secret = 'correct horse battery staple';
const folder = fs.mkdtempSync(join(tmpdir(), 'quorate-formats-'));
const fixture = (name) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const programs = findPostgres();
const backup = fixture('backup-v1.bin');

afterAll(() => fs.rmSync(folder, { recursive: true }));

async function expectContents(database) {
  const store = await openStore({ database, secret }, { create: false });
  expect(Buffer.from(await store.identitySeed()).toString('hex')).toBe(
    '9ccb46577bf6b592f83028dc17e470ab62361f5ea258c3f81f97550739dd365e',
  );
  expect(await store.share('d1')).toEqual(Uint8Array.of(1, 2, 3));
  expect(await store.tip()).toEqual([{ epoch: 1, digest: 'd1', certificate: Uint8Array.of(4, 5) }]);
  expect(await store.summary()).toMatchObject({
    bans: [{ peer: 'e7e', reason: 'cheated' }],
    order: { kind: 'keygen', state: 'done' },
  });
  const charge = { committee: 'd1', kind: 'credential', type: 'id-card', peers: [] };
  const obstacle = (nonce, ticket) =>
    store.obstacle({ ...charge, account: 'alice', quota: { limit: 1 }, nonce, ticket });
  expect(await obstacle('n1', 't1')).toEqual({ cause: 'replayed' });
  expect(await obstacle('n2', 't1')).toBeUndefined();
  expect(await obstacle('n2', 't2')).toEqual({ cause: 'quota' });
  expect(await store.enrol({ account: 'alice', commitment: 'c2', until: 9, now: 0 }, 'd1')).toBe(9);
  expect((await store.counts()).bbs).toBe(1);
  expect(await store.audit(1, 1)).toMatchObject([{ details: { account: 'alice' } }]);
  await store.close();
}

describe('version 1', () => {
  it('of the SQLite file opens', async () => {
    const database = join(folder, 'opened.db');
    fs.writeFileSync(database, fixture('store-v1.sqlite'), { mode: 0o600 });
    await expectContents(database);
  });

  it.skipIf(!programs)('of the PostgreSQL tables opens', async () => {
    const { connection, close } = await startPostgres(programs);
    onTestFinished(close);
    const client = new pg.Client(connection);
    await client.connect();
    await client.query(String(fixture('store-v1.sql'))).finally(() => client.end());
    const { host, port, user, database } = connection;
    await expectContents(`postgres://${user}@localhost/${database}?host=${host}&port=${port}`);
  });

  it('of the backup is restored', async () => {
    const database = join(folder, 'restored.db');
    await restore({ database, secret }, backup);
    await expectContents(database);
  });
});

describe('a restore', () => {
  const flipped = (at) => backup.map((byte, index) => (index === at ? byte ^ 2 : byte));

  it.each([
    ['another kind of file', 'malformed', fixture('store-v1.sqlite'), secret],
    ['a newer backup', 'unsupported-version', flipped(14), secret],
    ['an altered backup', 'damaged', flipped(200), secret],
    ['half a backup', 'damaged', backup.subarray(0, 400), secret],
    ['half a header', 'damaged', backup.subarray(0, 20), secret],
    ['another secret', 'wrong-passphrase', backup, `${secret}s`],
  ])('refuses %s and makes no file', async (_, code, bytes, given) => {
    const database = join(folder, 'refused.db');
    await expect(restore({ database, secret: given }, bytes)).rejects.toMatchObject({ code });
    expect(fs.existsSync(database)).toBe(false);
  });
});

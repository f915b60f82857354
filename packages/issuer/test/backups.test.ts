// A node's own backups keep up with its shares.

import fs from 'node:fs';
import { join } from 'node:path';

import { afterEach, describe, expect, test, vi } from 'vitest';

import { CeremonyExchange } from '../src/ceremony/exchange.js';
import { Backups } from '../src/member/backups.js';
import { restore } from '../src/store/backup.js';
import { readBackup, renewBackup } from '../src/store/backup-file.js';
import { openStore } from '../src/store/store.js';
import {
  allLinked,
  durableCommittee,
  durableNode,
  SECRET,
  signWith,
  until,
} from './support/nodes.js';

afterEach(() => vi.restoreAllMocks());

const epochsOf = async (store) => (await store.summary()).shares.map(({ epoch }) => epoch);
const orderOf = (node) => node.store(async (store) => (await store.summary()).order);

async function loseDisk(node) {
  await node.stop();
  for (const end of ['', '-wal', '-shm']) fs.rmSync(node.storage.database + end, { force: true });
}

let copies = 0;
async function epochsInBackup({ folder, storage }) {
  const copy = { database: join(folder, `copy-${++copies}.db`), secret: SECRET };
  await restore(copy, fs.readFileSync(storage.backup));
  const store = await openStore(copy);
  return epochsOf(store).finally(() => store.close());
}

describe("in 2-of-2, a peer's refresh and a lost disk lose no key", () => {
  test('after the refresh, when the backup holds the old share no longer', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    await nodes[0].issuer.refresh();
    await until(async () => (await orderOf(nodes[1])).state === 'done');
    expect(await epochsInBackup(nodes[1])).toEqual([2]);
    const { storage } = nodes[1];
    expect(fs.statSync(storage.backup).mode & 0o777).toBe(0o600);

    await loseDisk(nodes[1]);
    await restore(storage, await readBackup(storage.backup, SECRET));
    await nodes[1].start();
    await allLinked(nodes, 2);
    expect(await signWith(file)).toEqual([1, 2]);
  });

  test('at the moment that the acknowledgement leaves', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    const { storage } = nodes[1];
    const { sendAndReceive } = CeremonyExchange.prototype;
    let atLastMessage;
    vi.spyOn(CeremonyExchange.prototype, 'sendAndReceive').mockImplementation(function (outbox) {
      if (outbox[0].peer === 1) atLastMessage = fs.readFileSync(storage.backup);
      return sendAndReceive.call(this, outbox);
    });
    await nodes[0].issuer.refresh();

    await loseDisk(nodes[1]);
    fs.writeFileSync(storage.backup, atLastMessage);
    expect(await epochsInBackup(nodes[1])).toEqual([1, 2]);
    await restore(storage, atLastMessage);
    await nodes[1].start();
    await allLinked(nodes, 2);
    expect(await signWith(file)).toEqual([1, 2]);
    await expect.poll(() => epochsInBackup(nodes[1]), { timeout: 10_000 }).toEqual([2]);
  });

  test('if the operator restores an older copy, or starts on an empty disk', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    const [, node] = nodes;
    const older = fs.readFileSync(node.storage.backup);
    await nodes[0].issuer.refresh();
    await loseDisk(node);

    const newest = fs.readFileSync(node.storage.backup);
    await node.start();
    expect(node.issuer.status().backup.reason).toContain('is no backup of this node');
    await loseDisk(node);
    expect(fs.readFileSync(node.storage.backup)).toEqual(newest);

    await restore(node.storage, older);
    await node.start();
    await allLinked(nodes, 2);
    expect(await signWith(file)).toEqual([1, 2]);
  });
});

test("without a path a node declines peers' and timers' refreshes, but not its operator's", async () => {
  const { nodes } = await durableCommittee({ size: 2 });
  const [first, second] = nodes;
  await second.stop();
  second.storage.backup = undefined;
  await second.start({ refresh: { every: 1 } });
  await until(() => second.events.some(({ reason }) => reason?.includes('storage.backup is not')));
  expect(await orderOf(second)).toMatchObject({ kind: 'keygen' });
  expect(second.issuer.status().backup).toMatchObject({ state: 'unset' });

  await allLinked(nodes, 1);
  await expect(first.issuer.refresh()).rejects.toThrow(
    'issuer 2 declined, as it has no storage.backup',
  );
  expect((await second.issuer.refresh()).epoch).toBe(2);
});

test('a node that cannot write its backup acknowledges nothing, and goes on signing', async () => {
  // So that the refresh is the first to find the volume gone.
  const tick = vi.spyOn(Backups.prototype, 'tick').mockReturnValue();
  const { nodes, file } = await durableCommittee({ size: 2 });
  const [first, second] = nodes;
  const volume = join(second.folder, 'volume');
  fs.renameSync(volume, `${volume}-unmounted`);
  const { issuers, message } = await first.issuer.refresh().catch((error) => error);
  expect(message).toMatch(/^The refresh failed: issuer 2 gave up, .* cancelled on issuer 2/);
  expect(issuers).toEqual([2]);
  await until(async () => (await orderOf(second)).state === 'failed');
  expect(second.errors).toMatchObject([{ message: expect.stringContaining(volume) }]);
  expect(second.issuer.status()).toMatchObject({ epoch: 1, backup: { state: 'failing' } });
  expect(second.events).not.toContainEqual({ type: 'storage', ok: false });
  await expect(first.issuer.refresh()).rejects.toThrow('it cannot write its backup');
  expect(await signWith(file)).toEqual([1, 2]);

  tick.mockRestore();
  fs.renameSync(`${volume}-unmounted`, volume);
  await Promise.all(nodes.map(({ issuer }) => issuer.refresh()));
  expect(second.issuer.status().backup).toEqual({ state: 'ok' });
});

test('a backup follows a link, replaces damage and a draft, and spares any other file', async () => {
  const node = await durableNode();
  await node.stop();
  await node.store((store) => store.addShare({ epoch: 1, digest: 'd', secret: Uint8Array.of(1) }));
  const { folder, storage } = node;
  const link = join(folder, 'link');
  fs.symlinkSync(storage.backup, link);
  fs.writeFileSync(`${storage.backup}.tmp`, 'an old share');
  await renewBackup(storage, link, true);
  fs.truncateSync(storage.backup, 100);
  await renewBackup(storage, link, true);
  expect(fs.readdirSync(join(folder, 'volume'))).toEqual(['state.backup']);
  expect(await epochsInBackup(node)).toEqual([1]);

  fs.writeFileSync(join(folder, 'notes'), 'mine');
  await expect(renewBackup(storage, join(folder, 'notes'), true)).rejects.toThrow(
    'never overwritten',
  );
  expect(fs.readFileSync(join(folder, 'notes'), 'utf8')).toBe('mine');
});

test('a wrong file is refused by its header, however long it is', async () => {
  const { folder } = await durableNode();
  const path = join(folder, 'huge');
  const header = fs.readFileSync(new URL('fixtures/backup-v1.bin', import.meta.url));
  for (const [start, secret, code] of [
    ['', SECRET, 'malformed'],
    [header, SECRET, 'wrong-passphrase'],
    [header, 'correct horse battery staple', 'limit-exceeded'],
  ]) {
    fs.writeFileSync(path, start);
    fs.truncateSync(path, 2 ** 31);
    await expect(readBackup(path, secret)).rejects.toMatchObject({ code });
  }
});

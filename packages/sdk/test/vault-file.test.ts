import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

import { build } from 'vite';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';

import { fileStore } from '../src/node.js';
import { MAX_WALLET } from '../src/vault/limits.js';
import { append, failure, openList, passphrase } from './support/vault.js';

const hooks = vi.hoisted(() => ({ beforeRename: [] }));
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  const rename = async (from, to) => (await hooks.beforeRename.shift()?.(), real.rename(from, to));
  return { ...real, rename };
});

const root = fs.mkdtempSync(join(tmpdir(), 'quorate-vault-'));
const newPath = () => join(fs.mkdtempSync(join(root, 'case-')), 'wallet');
const listing = (path) => fs.readdirSync(dirname(path));
const [one, two, three] = [1, 2, 3].map((byte) => Buffer.of(byte));
afterAll(() => fs.rmSync(root, { recursive: true }));

describe('a file store', () => {
  test('creates its folder and a private file, and swaps only what is expected', async () => {
    const path = join(newPath(), 'deep', 'wallet');
    const store = fileStore(pathToFileURL(path));
    expect(await store.read()).toBeUndefined();
    expect(await store.replace(one, two)).toBe(false);
    expect(await store.replace(undefined, one)).toBe(true);
    expect(await store.replace(undefined, two)).toBe(false);
    expect(await store.replace(two, three)).toBe(false);
    expect(await store.replace(one, two)).toBe(true);
    expect(await store.read()).toEqual(two);
    expect(fs.statSync(path).mode & 0o777).toBe(0o600);
    expect(fs.statSync(dirname(path)).mode & 0o777).toBe(0o700);
    expect(listing(path)).toEqual(['wallet']);
  });

  test('writes through a link, even one whose target is missing', async () => {
    const link = newPath();
    fs.symlinkSync('elsewhere/real', link);
    expect(await fileStore(link).replace(undefined, one)).toBe(true);
    expect(await fileStore(link).replace(one, two)).toBe(true);
    expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
    expect(fs.readFileSync(join(dirname(link), 'elsewhere/real'))).toEqual(two);
  });

  test("clears a dead writer's lock and draft, and nothing else", async () => {
    const path = newPath();
    fs.mkdirSync(`${path}.lock`);
    fs.utimesSync(`${path}.lock`, 0, 0);
    fs.writeFileSync(`${path}.${crypto.randomUUID()}.tmp`, one);
    fs.writeFileSync(`${path}.notes.tmp`, one);
    expect(await fileStore(path).replace(undefined, two)).toBe(true);
    expect(listing(path)).toEqual(['wallet', 'wallet.notes.tmp']);
  });

  test('a writer that lost its lock while suspended overwrites nothing', async () => {
    const path = newPath();
    fs.writeFileSync(path, one);
    hooks.beforeRename.push(async () => {
      fs.utimesSync(`${path}.lock`, 0, 0);
      expect(await fileStore(path).replace(one, three)).toBe(true);
    });
    expect(await fileStore(path).replace(one, two)).toBe(false);
    expect(fs.readFileSync(path)).toEqual(three);
  });

  test('a path that holds something else is refused and left alone', async () => {
    const path = newPath();
    await expect(openList(fileStore(root))).rejects.toMatchObject(
      failure('storage-failed', /folder/),
    );
    for (const text of ['', 'my notes']) {
      fs.writeFileSync(path, text);
      await expect(openList(fileStore(path))).rejects.toMatchObject(failure('damaged'));
      expect(fs.readFileSync(path, 'utf8')).toBe(text);
    }
    fs.truncateSync(path, MAX_WALLET + 1);
    await expect(openList(fileStore(path))).rejects.toMatchObject(failure('limit-exceeded'));
    expect(() => fileStore('')).toThrow(/path of a file/);
  });
});

describe('processes that share a file', () => {
  const children = [];
  beforeAll(() =>
    build({
      configFile: false,
      logLevel: 'error',
      ssr: { noExternal: true },
      build: {
        ssr: join(import.meta.dirname, 'support/vault-process.ts'),
        outDir: join(root, 'bundle'),
        rolldownOptions: { output: { entryFileNames: 'writer.mjs' } },
      },
    }),
  );
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  async function startWriter(path, fileBlocks = 'unlimited') {
    const command = [process.execPath, join(root, 'bundle/writer.mjs'), path, passphrase];
    const child = spawn('sh', ['-c', `ulimit -f ${fileBlocks}; exec "$@"`, 'sh', ...command], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    children.push(child);
    const ended = once(child, 'close');
    await once(child, 'message');
    const reports = [];
    child.on('message', (report) => reports.push(report));
    return { child, reports, ended };
  }

  test('create one wallet and lose no write', async () => {
    const path = newPath();
    const names = ['a', 'b', 'c'];
    const writers = await Promise.all(names.map(() => startWriter(path)));
    writers.forEach(({ child }, at) => child.send({ name: names[at], count: 40 }));
    await Promise.all(writers.map(({ ended }) => ended));
    const list = await (await openList(fileStore(path))).read();
    const expected = names.flatMap((name) => Array.from({ length: 40 }, (_, i) => name + i));
    expect(list.toSorted()).toEqual(expected.sort());
    expect(listing(path)).toEqual(['wallet']);
  });

  test('get a turn beside one that never stops', async () => {
    const path = newPath();
    const vault = await openList(fileStore(path));
    const { child, reports } = await startWriter(path);
    child.send({ name: 'busy', count: 1e9 });
    await once(child, 'message');
    for (const item of [1, 2, 3]) await append(vault, item);
    expect((await vault.read()).filter(Number.isInteger)).toEqual([1, 2, 3]);
    expect(reports.filter(({ code }) => code)).toEqual([]);
  });

  test('survive kill -9 in the middle of a write', async () => {
    const path = newPath();
    const vault = await openList(fileStore(path));
    for (const name of ['a', 'b', 'c']) {
      const { child, reports, ended } = await startWriter(path);
      child.send({ name, count: 1e9, padding: 10_000 });
      await once(child, 'message');
      // Stopped first, to be sure that it dies holding the lock and a draft.
      for (;;) {
        child.kill('SIGSTOP');
        await sleep(10);
        if (listing(path).some((entry) => entry.endsWith('.tmp'))) break;
        child.kill('SIGCONT');
        await sleep(1);
      }
      child.kill('SIGKILL');
      await ended;
      const acknowledged = reports.map(({ stored }) => stored);
      const list = (await vault.read()).map((item) => item.trim());
      expect(list.slice(0, acknowledged.length)).toEqual(acknowledged);
      await vault.update(() => []);
      expect(listing(path)).toEqual(['wallet']);
    }
  });

  test('a write that the system cuts short is reported and changes nothing', async () => {
    const path = newPath();
    await append(await openList(fileStore(path)), 'kept');
    const before = fs.readFileSync(path);
    const { child, reports, ended } = await startWriter(path, '8');
    child.send({ name: 'large', count: 1, padding: 100_000 });
    expect(await ended).toEqual([0, null]);
    expect(reports).toEqual([
      { code: 'storage-failed', message: expect.stringMatching(/limit on file size/) },
    ]);
    expect(fs.readFileSync(path)).toEqual(before);
    expect(listing(path)).toEqual(['wallet']);
  });
});

// Every call that waits takes a signal.

import { once } from 'node:events';
import { createServer } from 'node:net';

import { afterEach, expect, onTestFinished, test, vi } from 'vitest';

import { Issuer, startLocalCommittee } from '../src/index.js';
import { Backups } from '../src/member/backups.js';
import { Channel, Topic } from '../src/mesh/channel.js';
import { Server } from '../src/server/server.js';
import {
  allLinked,
  cardsOf,
  durableCommittee,
  freePort,
  inMemory,
  memoryCommittee,
  SECRET,
  signWith,
  until,
} from './support/nodes.js';

const ABORTED = { name: 'QuorateError', code: 'closed', cause: 'enough' };
const HOUR = 3_600_000;
const options = { storage: 'memory', policy: 'open', threads: 0 };

afterEach(() => vi.restoreAllMocks());

/** A signal, and what aborts it. */
function abortion() {
  const controller = new AbortController();
  return { signal: controller.signal, abort: () => controller.abort('enough') };
}

test('a signal that has aborted starts nothing, and anything else is no signal', async () => {
  const listen = vi.spyOn(Server, 'listen');
  const signal = AbortSignal.abort('enough');
  await expect(Issuer.listen({ ...options, signal })).rejects.toMatchObject(ABORTED);
  await expect(startLocalCommittee({ threshold: 2, size: 2, signal })).rejects.toMatchObject(
    ABORTED,
  );
  await expect(Issuer.listen({ ...options, signal: {} })).rejects.toThrow('must be an AbortSignal');
  expect(listen).not.toHaveBeenCalled();
});

test('listen stops waiting for a database that does not answer', async () => {
  const { signal, abort } = abortion();
  const silent = createServer((socket) => (onTestFinished(() => socket.destroy()), abort()));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void silent.close());
  const storage = { database: `postgres://127.0.0.1:${silent.address().port}/a`, secret: SECRET };
  await expect(Issuer.listen({ ...options, storage, signal })).rejects.toMatchObject(ABORTED);
});

test('listen gives its port back, and its signal does not close a node that has started', async () => {
  const [early, late, port] = [abortion(), abortion(), await freePort()];
  vi.spyOn(Backups.prototype, 'tryWrite').mockImplementationOnce(() => new Promise(early.abort));
  await expect(Issuer.listen({ ...options, port, signal: early.signal })).rejects.toMatchObject(
    ABORTED,
  );
  const issuer = await Issuer.listen({ ...options, port, signal: late.signal });
  onTestFinished(() => issuer.close());
  late.abort();
  expect(issuer.status().state).toBe('new');
});

test('startLocalCommittee closes the nodes that it has started', async () => {
  const { signal, abort } = abortion();
  const listen = vi.spyOn(Issuer, 'listen');
  vi.spyOn(Channel.prototype, 'send').mockImplementation(abort);
  await expect(startLocalCommittee({ threshold: 2, size: 3, signal })).rejects.toMatchObject(
    ABORTED,
  );
  const states = listen.mock.settledResults.map(({ value }) => value.status().state);
  expect(states).toEqual(['closing', 'closing', 'closing']);
});

test('generateKeys tells the others, and can be called again', async () => {
  const nodes = [await inMemory(), await inMemory(), await inMemory()];
  const terms = { threshold: 2, issuers: cardsOf(nodes), timeout: HOUR };
  const { signal, abort } = abortion();
  const onProgress = ({ waitingFor }) => waitingFor.join() === '3' && abort();
  await Promise.all([
    expect(nodes[0].issuer.generateKeys({ ...terms, signal, onProgress })).rejects.toMatchObject(
      ABORTED,
    ),
    expect(nodes[1].issuer.generateKeys(terms)).rejects.toThrow('cancelled on issuer 1'),
  ]);
  const [file] = await Promise.all(nodes.map(({ issuer }) => issuer.generateKeys(terms)));
  expect(await signWith(file)).toHaveLength(2);
});

test.each(['reshare', 'refresh'])(
  '%s stops waiting for a member, and the old shares serve',
  async (call) => {
    const { nodes, file } = await memoryCommittee(3);
    await nodes[2].issuer.close();
    const { signal, abort } = abortion();
    const running = nodes[0].issuer[call]({ timeout: HOUR, signal, onProgress: abort });
    await expect(running).rejects.toMatchObject(ABORTED);
    expect(await signWith(file)).toEqual([1, 2]);
    expect(nodes[0].issuer.file.epoch).toBe(1);
  },
);

test('a ceremony that is done stops waiting for its links, and keeps the keys', async () => {
  const nodes = [await inMemory(), await inMemory()];
  const { send } = Channel.prototype;
  vi.spyOn(Channel.prototype, 'send').mockImplementation(function (topic, bytes) {
    if (topic !== Topic.link) send.call(this, topic, bytes);
  });
  const { signal, abort } = abortion();
  const terms = { threshold: 2, issuers: cardsOf(nodes), signal };
  const calls = nodes.map(({ issuer }) =>
    expect(issuer.generateKeys(terms)).rejects.toMatchObject(ABORTED),
  );
  await until(() => nodes.every(({ issuer }) => issuer.file));
  abort();
  await Promise.all(calls);
  expect(nodes.map(({ issuer }) => issuer.status().state)).toEqual(['serving', 'serving']);
});

test('close ends its grace early, and still closes', async () => {
  let asked = 0;
  const policy = () => new Promise(() => asked++);
  const { nodes, file } = await durableCommittee({ size: 2, policy });
  await allLinked(nodes, 1);
  const signing = expect(signWith(file, { timeout: 60_000 })).rejects.toThrow();
  await until(() => asked === 2);
  const { signal, abort } = abortion();
  const closing = nodes[0].issuer.close({ grace: HOUR, signal });
  abort();
  await expect(closing).rejects.toMatchObject(ABORTED);
  await signing;
  await nodes[0].start();
});

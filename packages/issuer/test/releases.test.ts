// Members of other releases, played by real nodes whose messages are changed on their way out.

import { readFileSync } from 'node:fs';

import { afterEach, describe, expect, test, vi } from 'vitest';

import { withCertificates } from '../src/member/certificates.js';
import { Channel, Topic } from '../src/mesh/channel.js';
import { Connection } from '../src/mesh/connection.js';
import { RELEASE } from '../src/release.js';
import { Store } from '../src/store/store.js';
import { connectPair, connectRaw, listen } from './support/meshes.js';
import {
  allLinked,
  cardsOf,
  durableCommittee,
  inMemory,
  signWith,
  until,
} from './support/nodes.js';

const HEARTBEAT = 255;
const TIME_BYTES = 8;
const NEWER = expect.stringContaining('newer release');

afterEach(() => vi.restoreAllMocks());

/** Changes what issuer 2 of a committee of two sends. `change` gives a new topic and message, or nothing. */
function rewrite(change) {
  const { send } = Channel.prototype;
  return vi.spyOn(Channel.prototype, 'send').mockImplementation(function (topic, bytes) {
    send.call(this, ...((this.peer === 1 && change(topic, bytes)) || [topic, bytes]));
  });
}

const linkOf = ({ issuer }) => issuer.status().links[0];
const reportsOf = ({ events }) => events.filter(({ type }) => type === 'unsupported-version');

async function expectNoBlame(node) {
  expect(node.errors).toEqual([]);
  expect(node.events.filter(({ type }) => ['ban', 'false-certificate'].includes(type))).toEqual([]);
  expect((await node.store((store) => store.summary())).bans).toEqual([]);
}

test('the release is the version of the package', () => {
  const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  expect(RELEASE).toBe(version);
});

describe("a member's release", () => {
  const saying = (text) => (time) =>
    Buffer.concat([time, Buffer.of(text.length), Buffer.from(text)]);

  test.each([
    ['is shown', saying('2.0.0-rc.1'), '2.0.0-rc.1'],
    [
      'may have more after it',
      (time) => Buffer.concat([saying('3.1.4')(time), Buffer.of(7)]),
      '3.1.4',
    ],
    ['is unknown for 0.1.0, whose heartbeats are empty', () => new Uint8Array(), 'unknown'],
    ['is not taken with control characters', saying('1.0\x1b[2J'), 'unknown'],
    ['is not taken if it is long', saying('1'.repeat(33)), 'unknown'],
  ])('%s', async (_, heartbeat, release) => {
    rewrite(
      (topic, bytes) => topic === HEARTBEAT && [topic, heartbeat(bytes.subarray(0, TIME_BYTES))],
    );
    const { nodes, file } = await durableCommittee({ size: 2, storage: { backup: false } });
    expect(linkOf(nodes[0])).toMatchObject({ state: 'up', release });
    expect(nodes[1].issuer.status()).toMatchObject({
      release: RELEASE,
      links: [{ release: RELEASE }],
    });
    expect(await signWith(file)).toEqual([1, 2]);
    await nodes[1].stop();
    await until(() => linkOf(nodes[0]).state === 'down');
    expect(linkOf(nodes[0]).release).toBe(release);
  });

  test('reaches 0.1.0 in no topic that it would hang up on', async () => {
    const send = rewrite((topic) => topic === HEARTBEAT && [topic, new Uint8Array()]);
    await signWith((await durableCommittee({ size: 2 })).file);
    const topics = send.mock.calls
      .filter((_, k) => send.mock.contexts[k].peer === 2)
      .map(([topic]) => topic);
    expect(new Set(topics)).toEqual(
      new Set([Topic.ceremony, Topic.link, Topic.signing, HEARTBEAT]),
    );
  });
});

describe('a member of a newer release is reported, and not blamed', () => {
  const json = (value) => Buffer.from(JSON.stringify(value));

  test.each([
    ['a topic', () => [77, new Uint8Array()]],
    ['a version of the link', (flight) => [Topic.link, Uint8Array.of(2, ...flight.subarray(1))]],
    ['a signing message', () => [Topic.signing, Uint8Array.of(3)]],
    ['a question on records', () => [Topic.records, json({ id: 1, question: { type: 'new' } })]],
    ['a notice of records', () => [Topic.records, json({ notice: { type: 'new' } })]],
  ])('for %s', async (_, instead) => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    await nodes[1].stop();
    const newer = rewrite((topic, bytes) => topic === Topic.link && instead(bytes));
    await nodes[1].start();
    await until(() => linkOf(nodes[0]).state === 'unsupported-version');
    expect(reportsOf(nodes[0])[0]).toMatchObject({ issuer: 2, replica: 1, reason: NEWER });
    await expectNoBlame(nodes[0]);
    newer.mockRestore();
    await allLinked(nodes, 1);
    expect(await signWith(file)).toEqual([1, 2]);
  });

  test('for a version of the channel, at both ends and only once', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    await nodes[1].stop();
    const { send } = Connection.prototype;
    const dialled = new Set();
    vi.spyOn(Connection.prototype, 'send').mockImplementation(function (frame) {
      send.call(this, dialled.has(this) ? frame : Uint8Array.of(2, ...frame.subarray(1)));
      dialled.add(this);
    });
    await nodes[1].start();
    await until(() => linkOf(nodes[0]).state === 'unsupported-version');
    const { size } = dialled;
    await until(() => dialled.size >= size + 2);
    expect(reportsOf(nodes[0])).toMatchObject([{ issuer: 2, reason: NEWER }]);
    // The caller has proved nothing, so it is not named.
    expect(reportsOf(nodes[1])).toEqual([{ type: 'unsupported-version', reason: NEWER }]);
    await expect(signWith(file, { timeout: 20_000 })).rejects.toThrow(/no link to issuer/);
    for (const node of nodes) await expectNoBlame(node);
  });

  test('for a certificate', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    const { chain } = Store.prototype;
    vi.spyOn(Store.prototype, 'chain').mockImplementation(async function (after, limit) {
      if (after === 0) return chain.call(this, after, limit);
      const [{ certificate }] = await chain.call(this, 0, 1);
      return [{ certificate: Uint8Array.of(99, ...certificate.subarray(1)) }];
    });
    vi.spyOn(Connection.prototype, 'send').mockReturnValue();
    await nodes[0].stop();
    await nodes[0].start();
    await until(() => linkOf(nodes[0]).state === 'unsupported-version');
    expect(reportsOf(nodes[0])).toMatchObject([{ url: file.issuers[1].url, reason: NEWER }]);
    await expectNoBlame(nodes[0]);
  });

  test.each([
    ['a version of the ceremony', (frame) => Uint8Array.of(frame[0], 2, ...frame.subarray(2))],
    ['a kind of frame in a ceremony', () => Uint8Array.of(9)],
    ['a reason to give up a ceremony', () => Uint8Array.of(1, 9)],
    ['a ceremony that a peer gives up over a version', () => Uint8Array.of(1, 4, 2)],
  ])('for %s', async (_, instead) => {
    const nodes = [await inMemory(), await inMemory()];
    rewrite((topic, frame) => topic === Topic.ceremony && [topic, instead(frame)]);
    const terms = { threshold: 2, issuers: cardsOf(nodes) };
    const [{ reason }] = await Promise.allSettled(
      nodes.map(({ issuer }) => issuer.generateKeys(terms)),
    );
    expect(reason).toMatchObject({ code: 'unsupported-version', message: NEWER, issuers: [2] });
    expect(reason.issuer).toBeUndefined();
  });
});

describe('version 0 is of no newer release', () => {
  test('in a handshake', async () => {
    const { nodes, proxy, second } = await connectPair();
    const [version, ...rest] = proxy.seen[0];
    expect(version).toBe(1);
    const { socket, closed } = await connectRaw(nodes[1].url);
    socket.send(Uint8Array.of(0, ...rest));
    expect(await closed).not.toBe(4426);
    expect(second.mesh.hasNewerCaller).toBe(false);
  });

  test('in a certificate', async () => {
    const { nodes, file } = await durableCommittee({ size: 2 });
    const { chain } = Store.prototype;
    vi.spyOn(Store.prototype, 'chain').mockImplementation(async function (after, limit) {
      if (after === 0) return chain.call(this, after, limit);
      const [{ certificate }] = await chain.call(this, 0, 1);
      return [{ certificate: Uint8Array.of(0, ...certificate.subarray(1)) }];
    });
    await nodes[0].stop();
    await nodes[0].start();
    const report = await until(() => nodes[0].events.find(({ url }) => url));
    expect(report).toMatchObject({ type: 'false-certificate', url: file.issuers[1].url });
  });

  test('in a frame', async () => {
    const { url } = await listen((socket) => socket.send(Uint8Array.of(0, 0)));
    const asking = withCertificates(`${url}/peer`, new AbortController().signal, vi.fn());
    await expect(asking).rejects.toMatchObject({ code: 'malformed' });
  });
});

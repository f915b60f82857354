import { randomBytes } from 'node:crypto';

import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { expect, onTestFinished, test, vi } from 'vitest';

import { Topic } from '../src/mesh/channel.js';
import { LIMITS } from '../src/mesh/limits.js';
import { ReconnectLimiter } from '../src/mesh/reconnect-limiter.js';
import {
  connectPair,
  connectRaw,
  connectTrio,
  createNode,
  instance,
  expectDelivery,
  listen,
  pause,
  until,
} from './support/meshes.js';

const failure = (code: string, issuer?: number) =>
  expect.objectContaining(issuer ? { code, issuer } : { code });

test('each pair has one channel, with its own binding, that works both ways', async () => {
  const nodes = await connectTrio();
  const bindings = new Set();
  for (const [from, node] of nodes.entries()) {
    for (const [to, other] of nodes.entries()) {
      if (from === to) continue;
      const channel = await node.channel(to + 1);
      expect(channel.binding).toEqual((await other.channel(from + 1)).binding);
      bindings.add(channel.binding.join());
      await expectDelivery(node, other, to + 1);
      expect(other.received.at(-1)?.[0]).toBe(from + 1);
    }
  }
  expect(bindings.size).toBe(3);
});

test('a late node is reached, and open precedes what is sent on open', async () => {
  const nodes = [await createNode(1), await createNode(2)] as const;
  const first = nodes[0].join([...nodes], 1);
  await until(() => first.failures.length >= 2);
  const second = nodes[1].join([...nodes], 2);
  for (const { mesh } of [first, second]) {
    mesh.on('open', (channel) => channel.send(Topic.link, new Uint8Array()));
  }
  await until(() => first.received.length && second.received.length);
  expect(first.events).toEqual(['open 2', 'message 2']);
  expect(second.events).toEqual(['open 1', 'message 1']);
  expect(second.received).toEqual([[1, Topic.link, Buffer.alloc(0)]]);
});

test('the longest message arrives whole and unreadable, and a longer one is refused', async () => {
  const { first, second, proxy } = await connectPair();
  const channel = await first.channel(2);
  const message = randomBytes(256 * 1024);
  expect(() => channel.send(Topic.ceremony, new Uint8Array(message.length + 1))).toThrow(
    failure('limit-exceeded'),
  );
  channel.send(Topic.ceremony, message);
  await until(() => second.received.length);
  expect(second.received[0]?.[2].equals(message)).toBe(true);
  expect(Math.max(...proxy.seen.map((frame) => frame.length))).toBe(MAX_PEER_FRAME);
  const wire = Buffer.concat(proxy.seen);
  for (let offset = 0; offset < message.length; offset += 4096) {
    expect(wire.includes(message.subarray(offset, offset + 16))).toBe(false);
  }
});

test('a closed channel stays dead, and a new one follows', async () => {
  const { first, second } = await connectPair();
  const old = await second.channel(1);
  old.close('Renewing.');
  old.close('Again.');
  expect(second.mesh.channel(1)).toBeUndefined();
  expect((await second.channel(1)).binding).not.toEqual(old.binding);
  old.send(Topic.link, Buffer.from('lost'));
  await expectDelivery(second, first, 1);
  expect(first.events).toEqual(['open 2', 'close 2', 'open 2', 'message 2']);
  expect(second.reasons).toEqual(['Renewing.']);
});

test('a restarted peer replaces its old channel, with close before open', async () => {
  const { nodes, first, second } = await connectPair();
  first.mesh.on('close', () => first.mesh.close());
  const restarted = nodes[0].join([...nodes], 1);
  await expectDelivery(restarted, second, 2);
  expect(second.events).toEqual(['open 1', 'close 1', 'open 1', 'message 1']);
  expect(second.reasons).toEqual(['A new channel replaces this one.']);
});

test('heartbeats keep an idle channel, and their absence closes it', async () => {
  const { first, second, proxy } = await connectPair({ heartbeatInterval: 20 });
  await until(() => proxy.seen.length > 40);
  expect([...first.events, ...second.events]).toEqual(['open 2', 'open 1']);
  proxy.forward = () => [];
  await until(() => second.reasons.length);
  expect(second.reasons).toEqual(['The peer has gone silent.']);
});

test.each([
  ['dials', 0, 2],
  ['answers', 1, 1],
] as const)('a node that %s keeps an excluded peer out, and the others in', async (_, at, peer) => {
  const nodes = await connectTrio();
  const node = nodes[at];
  node.mesh.exclude(peer);
  expect(node.events.slice(2)).toEqual([`close ${peer}`]);
  await (at === 1 ? until(() => nodes[0].failures.length >= 2) : pause(300));
  await expectDelivery(node, nodes[2], 3);
  expect(node.events.slice(2)).toEqual([`close ${peer}`]);
  expect(nodes[peer - 1]?.events.slice(2)).toEqual([`close ${at + 1}`]);
});

test('a listener that throws closes that channel alone', async () => {
  const [first, second, third] = await connectTrio();
  const warning = vi.spyOn(process, 'emitWarning').mockReturnValue();
  onTestFinished(() => warning.mockRestore());
  const fail = () => {
    throw new Error('Faulty listener.');
  };
  third.mesh.prependOnceListener('message', fail).prependOnceListener('close', fail);
  third.mesh.prependOnceListener('open', fail);
  (await first.channel(3)).send(Topic.link, Buffer.from('x'));
  await until(() => third.events.length === 5);
  await expectDelivery(second, third, 3);
  expect(third.events.slice(2)).toEqual(['close 1', 'close 1', 'open 1', 'message 2']);
  expect(third.reasons).toEqual(['Faulty listener.', 'Faulty listener.']);
  expect(warning).toHaveBeenCalledOnce();
});

test('close leaves no timer, socket or handle', async () => {
  const nodes = await Promise.all([1, 2, 3, 4, 5].map(createNode));
  const mute = await listen((socket) => socket.on('error', () => undefined));
  const roster = nodes.map((node, index) => (index === 3 ? { ...node, url: mute.url } : node));
  const nextHandle = () => instance.call('identityOpen', new Uint8Array(32));
  const count = (kind: string) =>
    process.getActiveResourcesInfo().filter((resource) => resource === kind).length;
  await until(() => count('TCPSocketWrap') === 0);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const spin = async (condition: () => unknown) => {
    while (!condition()) await new Promise(setImmediate);
  };

  // Node 2 has a channel each way, a stalled dial, a dial to repeat and a pending socket.
  const firstHandle = nextHandle() + 1;
  const joined = nodes.slice(0, 3).map((node, index) => node.join(roster, index + 1));
  await spin(() => joined.every(({ events, failures }) => events.length === 2 && failures.length));
  await connectRaw(nodes[1]?.url ?? '');
  expect(vi.getTimerCount()).toBeGreaterThan(0);
  for (const { mesh } of joined) mesh.close();

  await spin(() => count('TCPSocketWrap') === 0);
  await spin(() => [mute, ...nodes].every(({ server }) => server.clients.size === 0));
  expect(vi.getTimerCount()).toBe(0);
  for (let handle = nextHandle() - 1; handle >= firstHandle; handle--) {
    expect(() => instance.call('channelPeer', handle)).toThrow(failure('closed'));
  }
});

test('a roster that cannot work is refused at once', async () => {
  const [own, other] = [await createNode(1), await createNode(2)];
  const withOther = (change: object) => () => own.join([own, { ...other, ...change }], 1);
  for (const url of ['', 'localhost:80', 'ftp://127.0.0.1', `${other.url}#part`]) {
    expect(withOther({ url })).toThrow(failure('invalid-argument', 2));
  }
  for (const identity of [new Uint8Array(64), other.identity.subarray(1)]) {
    expect(withOther({ identity })).toThrow(failure('invalid-key', 2));
  }
  expect(withOther({ identity: own.identity })).toThrow(failure('invalid-argument'));
  expect(() => own.join([own, other], 2)).toThrow(failure('invalid-argument'));
});

test('the wait between dials starts short, is bounded and varies', () => {
  const limiter = new ReconnectLimiter(LIMITS);
  const delays = Array.from({ length: 50 }, () => limiter.nextDelay());
  expect(delays[0]).toBeLessThanOrEqual(LIMITS.firstRetry);
  expect(Math.max(...delays)).toBeLessThanOrEqual(LIMITS.longestRetry);
  expect(Math.min(...delays.slice(20))).toBeGreaterThanOrEqual(LIMITS.longestRetry / 2);
  expect(new Set(delays.slice(20)).size).toBeGreaterThan(1);
  limiter.admit();
  expect(limiter.nextDelay()).toBeLessThanOrEqual(LIMITS.firstRetry);
});

test('a burst of new channels is followed by one per interval', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const limiter = new ReconnectLimiter(LIMITS);
  const admitted = () => Array.from({ length: 100 }, () => limiter.admit()).filter(Boolean).length;
  expect(admitted()).toBe(LIMITS.channelBurst);
  expect(limiter.nextDelay()).toBeGreaterThan(LIMITS.channelInterval);
  vi.advanceTimersByTime(LIMITS.channelInterval);
  expect(admitted()).toBe(1);
  vi.advanceTimersByTime(1000 * LIMITS.channelInterval);
  expect(admitted()).toBe(LIMITS.channelBurst);
});

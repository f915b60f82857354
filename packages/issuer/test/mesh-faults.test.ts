import { randomBytes } from 'node:crypto';

import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { expect, test } from 'vitest';

import { Topic } from '../src/mesh/channel.js';
import {
  connectPair,
  connectRaw,
  createNode,
  expectDelivery,
  listen,
  pause,
  until,
} from './support/meshes.js';

test('a stranger gets no channel and disturbs none', async () => {
  const { nodes, first, second } = await connectPair();
  const outsider = await createNode(9);
  const stranger = outsider.join([outsider, nodes[1]], 1);
  await until(() => stranger.failures.length >= 2);
  await expectDelivery(first, second, 2);
  expect(stranger.events).toEqual([]);
  expect(second.events).toEqual(['open 1', 'message 1']);
});

test('an impostor at the dialled address gets no channel', async () => {
  const [own, real, fake] = [await createNode(1), await createNode(2), await createNode(9)];
  const impostor = fake.join([own, fake], 2);
  const first = own.join([own, { url: fake.url, identity: real.identity }], 1);
  await until(() => first.failures.length >= 2);
  expect([...first.events, ...impostor.events]).toEqual([]);
});

test.each([
  ['invents its answer', [randomBytes(48)], /handshake failed/],
  ['answers with too much', [Buffer.alloc(MAX_PEER_FRAME + 1)], /payload/i],
  ['never answers', [], /took too long/],
])('a server that %s is given up on', async (_, frames, reason) => {
  const [own, real] = [await createNode(1), await createNode(2)];
  const { url } = await listen((socket) => {
    socket.on('error', () => undefined);
    socket.on('message', () => frames.forEach((frame) => socket.send(frame)));
  });
  const first = own.join([own, { url, identity: real.identity }], 1, { handshakeTimeout: 200 });
  await until(() => first.failures.some((failure) => reason.test(failure)));
  expect(first.events).toEqual([]);
});

test.each<[string, (frame: Buffer) => (Buffer | string)[], RegExp, number]>([
  [
    'tampered',
    (frame) => [Buffer.from(frame.map((byte, at) => (at === 9 ? ~byte : byte)))],
    /altered/,
    0,
  ],
  ['truncated', (frame) => [frame.subarray(0, 65_535)], /cut short/, 0],
  ['replayed', (frame) => [frame, frame], /repeated/, 1],
  ['text', (frame) => ['hello', frame], /text frame/, 0],
  ['oversized', (frame) => [Buffer.alloc(MAX_PEER_FRAME + 1), frame], /payload/i, 0],
])('a %s frame closes the channel, and the next one works', async (_, change, reason, arrivals) => {
  const { first, second, proxy } = await connectPair();
  proxy.forward = (frame) => (frame.length > 1000 ? change(frame) : [frame]);
  (await first.channel(2)).send(Topic.signing, randomBytes(100_000));
  await until(() => first.reasons.length && second.reasons.length);
  expect(second.reasons).toEqual([expect.stringMatching(reason)]);
  expect(second.received).toHaveLength(arrivals);
  await expectDelivery(first, second, 2);
});

test('an unknown topic closes the channel', async () => {
  const { first, second } = await connectPair();
  (await first.channel(2)).send(7 as Topic, new Uint8Array());
  await until(() => second.reasons.length);
  expect(second.reasons).toEqual([expect.stringMatching(/unknown topic/)]);
  expect(second.received).toEqual([]);
});

test('junk and a replayed handshake close their own socket only', async () => {
  const { nodes, first, second, proxy } = await connectPair({ handshakeTimeout: 600_000 });
  const replay = proxy.seen.filter((_, position) => position === 0 || position === 2);
  const junk = ['text', Buffer.alloc(0), Buffer.alloc(49, 1), Buffer.alloc(MAX_PEER_FRAME + 1)];
  for (const frames of [replay, ...junk.map((frame) => [frame])]) {
    const { socket, closed } = await connectRaw(nodes[1].url);
    for (const frame of frames) socket.send(frame);
    await closed;
  }
  await expectDelivery(first, second, 2);
  expect(second.events).toEqual(['open 1', 'message 1']);
});

test('a socket that says nothing is closed', async () => {
  const nodes = [await createNode(1), await createNode(2)] as const;
  nodes[1].join([...nodes], 2, { handshakeTimeout: 100 });
  const { socket, closed } = await connectRaw(nodes[1].url);
  await closed;
  expect(socket.readyState).toBe(socket.CLOSED);
});

test('idle sockets are bounded, and do not lock a peer out', async () => {
  const nodes = [await createNode(1), await createNode(2)] as const;
  const second = nodes[1].join([...nodes], 2, { pendingHandshakes: 3, handshakeTimeout: 600_000 });
  const idle = [];
  for (let count = 0; count < 6; count++) idle.push(await connectRaw(nodes[1].url));
  await Promise.all(idle.slice(0, 3).map(({ closed }) => closed));
  expect(idle.filter(({ socket }) => socket.readyState === socket.OPEN)).toHaveLength(3);
  await expectDelivery(nodes[0].join([...nodes], 1), second, 2);
});

test('a caller over its rate gets no new channel, and keeps the old one', async () => {
  const { nodes, first, second } = await connectPair({ channelBurst: 1, channelInterval: 600_000 });
  const eager = nodes[0].join([...nodes], 1);
  await until(() => eager.failures.length >= 2);
  await expectDelivery(first, second, 2);
  expect(second.events).toEqual(['open 1', 'message 1']);
});

test('a peer that keeps hanging up is not dialled beyond the rate', async () => {
  const nodes = [await createNode(1), await createNode(2)] as const;
  nodes[1].join([...nodes], 2).mesh.on('message', (channel) => channel.close('Hanging up.'));
  const first = nodes[0].join([...nodes], 1, { channelBurst: 2, channelInterval: 600_000 });
  first.mesh.on('open', (channel) => channel.send(Topic.link, new Uint8Array()));
  await until(() => first.reasons.length === 2);
  await pause(300);
  expect(first.events).toEqual(['open 2', 'close 2', 'open 2', 'close 2']);
  expect(first.failures).toEqual([]);
});

test('a peer that does not read is dropped, though not from within send', async () => {
  const { first, proxy } = await connectPair({ bufferedBytes: 1_000_000 });
  proxy.sockets[0]?.pause();
  const channel = await first.channel(2);
  for (let count = 0; count < 400; count++) channel.send(Topic.signing, new Uint8Array(200_000));
  expect(first.reasons).toEqual([]);
  await until(() => first.reasons.length);
  expect(first.reasons).toEqual(['The peer does not read what is sent to it.']);
});

// Meshes and a meddling proxy on loopback. Everything is closed when the test ends.

import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';

import type { MeshLimits } from '../../src/mesh/limits.js';
import { Mesh } from '../../src/mesh/mesh.js';
import type { Member } from '../../src/types/card.js';
import { issuerModule } from '../../src/wasm.js';

export const instance = await issuerModule.instantiate();

export const pause = (milliseconds: number) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));
export const until = (condition: () => unknown) =>
  vi.waitUntil(condition, { timeout: 20_000, interval: 5 });

/** A server that hands each socket at `/peer` to `onSocket`. */
export async function listen(onSocket: (socket: WebSocket) => void, maxPayload = MAX_PEER_FRAME) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, path: '/peer', maxPayload });
  server.on('connection', onSocket);
  await once(server, 'listening');
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

/** A listening node that has no mesh until it joins a roster. */
export async function createNode(seed: number) {
  const identity = instance.call('identityOpen', new Uint8Array(32).fill(seed));
  let current: Mesh | undefined;
  const { url, server } = await listen((socket) => {
    if (current) current.accept(socket);
    else socket.terminate();
  });

  function join(roster: Member[], self: number, limits: Partial<MeshLimits> = {}) {
    const mesh = new Mesh({ instance, identity, roster, self, limits });
    const events: string[] = [];
    const received: [peer: number, topic: number, bytes: Buffer][] = [];
    const reasons: string[] = [];
    const failures: string[] = [];
    mesh.on('open', ({ peer }) => events.push(`open ${peer}`));
    mesh.on('message', ({ peer }, topic, bytes) => {
      events.push(`message ${peer}`);
      received.push([peer, topic, Buffer.from(bytes)]);
    });
    mesh.on('close', ({ peer }, reason) => {
      events.push(`close ${peer}`);
      reasons.push(reason);
    });
    mesh.on('unreachable', (_, reason) => failures.push(reason));
    onTestFinished(() => {
      mesh.close();
    });
    current = mesh;
    mesh.start();
    const channel = (peer: number) => vi.waitUntil(() => mesh.channel(peer), 20_000);
    return { mesh, events, received, reasons, failures, channel };
  }

  return { url, server, identity: instance.call('identityPublic', identity), join };
}

type Joined = ReturnType<Awaited<ReturnType<typeof createNode>>['join']>;

/** Forwards frames to `url`. `forward` says what to pass on in place of each of the caller's. */
async function createProxy(url: string) {
  const proxy = {
    url: '',
    seen: [] as Buffer[],
    sockets: [] as WebSocket[],
    forward: (frame: Buffer): (Buffer | string)[] => [frame],
  };
  ({ url: proxy.url } = await listen((caller) => {
    const called = new WebSocket(`${url}/peer`);
    proxy.sockets = [caller, called];
    caller.pause();
    called.on('open', () => caller.resume());
    caller.on('message', (frame: Buffer) => {
      proxy.seen.push(frame);
      for (const replacement of proxy.forward(frame)) called.send(replacement);
    });
    called.on('message', (frame: Buffer) => {
      proxy.seen.push(frame);
      caller.send(frame);
    });
    for (const event of ['close', 'error']) {
      caller.on(event, () => called.terminate());
      called.on(event, () => caller.terminate());
    }
  }));
  return proxy;
}

/** Nodes 1 and 2, connected through a proxy. */
export async function connectPair(limits: Partial<MeshLimits> = {}) {
  const nodes = [await createNode(1), await createNode(2)] as const;
  const proxy = await createProxy(nodes[1].url);
  const roster = [nodes[0], { url: proxy.url, identity: nodes[1].identity }];
  const second = nodes[1].join(roster, 2, limits);
  const first = nodes[0].join(roster, 1, limits);
  await Promise.all([first.channel(2), second.channel(1)]);
  return { nodes, roster, proxy, first, second };
}

/** Three nodes, each connected to the others. */
export async function connectTrio() {
  const nodes = await Promise.all([1, 2, 3].map(createNode));
  const joined = nodes.map((node, index) => node.join(nodes, index + 1));
  await until(() => joined.every(({ events }) => events.length === 2));
  return joined as [Joined, Joined, Joined];
}

/** An open socket to a node that has proved nothing. */
export async function connectRaw(url: string) {
  const socket = new WebSocket(`${url}/peer`);
  socket.on('error', () => socket.terminate());
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  return { socket, closed };
}

/** Shows that the present channel from one node to another carries a message. */
export async function expectDelivery(from: Joined, to: Joined, peer: number) {
  const count = to.received.length;
  (await from.channel(peer)).send(2, Buffer.from('still here'));
  await until(() => to.received.length > count);
  expect(to.received.at(-1)?.[2].toString()).toBe('still here');
}

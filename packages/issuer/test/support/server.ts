import { once } from 'node:events';
import { connect } from 'node:net';

import { decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import { onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';

import { checkOptions } from '../../src/options.js';
import { Server } from '../../src/server/server.js';

export const checkServerOptions = (options) =>
  checkOptions({ policy: 'open', storage: 'memory', ...options }).server;

export const until = (condition) => vi.waitUntil(condition, { timeout: 10_000, interval: 5 });

export const requestFrame = (id, length = 1) =>
  encodeFrame({ type: 'request', id, patience: 1000, request: new Uint8Array(length).fill(7) });

/** A server before a handler that echoes requests, or after `hold()` keeps them in `held`. */
export async function startServer(options = {}) {
  const [causes, peers, held] = [[], [], []];
  const handler = {
    epoch: 1,
    greeting: () => ({
      issuer: 2,
      replica: 1,
      epoch: handler.epoch,
      committee: new Uint8Array(32),
    }),
    answer: async ({ request }) => request,
    peer: (route, socket) => peers.push({ route, socket }),
    onEvent: ({ cause }) => causes.push(cause),
  };
  const server = await Server.listen(checkServerOptions(options), handler);
  onTestFinished(() => server.close());

  /** Resolves at the first frame, the close or, on a peer's path, the opening. */
  async function dial({ path = '', from, ...more } = {}) {
    const headers = from === undefined ? {} : { 'x-forwarded-for': from };
    const socket = new WebSocket(server.url + path, { headers, ...more });
    onTestFinished(() => socket.terminate());
    const client = { socket, frames: [] };
    socket.on('upgrade', (response) => (client.stream = response.socket));
    socket.on('message', (data) => client.frames.push(decodeFrame(data)));
    socket.on('error', (error) => (client.error = error.message));
    client.closed = new Promise((resolve) => socket.on('close', resolve));
    client.send = (id, length) => socket.send(requestFrame(id, length));
    client.answer = (id) => until(() => client.frames.find((frame) => frame.id === id));
    client.ask = (id, length) => (client.send(id, length), client.answer(id));
    const ready = new Promise((resolve) => socket.once(path ? 'open' : 'message', resolve));
    await Promise.race([ready, client.closed]);
    return client;
  }

  async function dialTcp() {
    const { hostname, port } = new URL(server.url);
    const socket = connect(Number(port), hostname).on('error', () => undefined);
    onTestFinished(() => socket.destroy());
    await once(socket.resume(), 'connect');
    return socket;
  }

  function hold() {
    handler.answer = (_, gone) =>
      new Promise((resolve, reject) =>
        held.push({ finish: () => resolve(Uint8Array.of(1)), reject, gone }),
      );
  }
  return { server, handler, causes, peers, held, hold, dial, dialTcp };
}

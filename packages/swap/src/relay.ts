// The relay through which the parties of a swap talk. It runs in Node.

import { createServer } from 'node:http';
import type { Socket } from 'node:net';

import type { AbortOptions } from '@quorate/sdk';
import {
  endpointOptions,
  forwardedAddress,
  listenOn,
  refuseHttp,
} from '@quorate/sdk/internal/node';
import { abortable, expectAbortable, expectFlag } from '@quorate/sdk/internal/runtime';
import { WebSocketServer } from 'ws';

import { invalid } from './common/errors.js';
import { Connection } from './relay/connection.js';
import { MAX_FRAME_BYTES } from './relay/frames.js';
import { expectLimits, type RelayLimits } from './relay/limits.js';
import { BoxStore } from './relay/store.js';
import { UsageByAddress, type Usage } from './relay/usage.js';

export type { RelayLimits };

/** Both in milliseconds. */
const HEARTBEAT = 30_000;
const HANDSHAKE = 10_000;
const MAX_FRAGMENTS = 64;
const EXPLANATION = 'This is a Quorate swap relay. It speaks WebSocket.';

/** The options of `startRelay`. */
export interface RelayOptions extends AbortOptions {
  /** 127.0.0.1 unless given. Others reach it through a proxy that ends TLS. */
  host?: string | undefined;
  /** A free one unless given. */
  port?: number | undefined;
  limits?: Partial<RelayLimits> | undefined;
  /** Counts by the last address in X-Forwarded-For. Set it only if a proxy is the sole way in. */
  trustProxy?: boolean | undefined;
}

/** What `startRelay` resolves to. */
export interface Relay {
  readonly url: string;
  /** Drops every connection and every message. `signal` ends only the wait. */
  close(options?: AbortOptions): Promise<void>;
}

/**
 * Starts a relay. It keeps the latest message of each box in memory, and can read none of them.
 *
 * @throws `invalid-argument` for a bad option, or a host and port on which it cannot listen.
 */
export async function startRelay(options: RelayOptions = {}): Promise<Relay> {
  const known = ['host', 'port', 'limits', 'trustProxy'];
  const { host = '127.0.0.1', port = 0, ...rest } = expectAbortable(options, known);
  if (typeof host !== 'string' || host === '' || !Number.isInteger(port) || port >>> 16 !== 0)
    throw invalid('host must be a name or an address, and port a number from 0 to 65535.');
  const trustProxy = expectFlag(rest.trustProxy, 'trustProxy');
  const limits = expectLimits(rest.limits);

  const [usages, store] = [new UsageByAddress(limits), new BoxStore(limits)];
  const streams = new Set<Socket>();
  const connections = new Set<Connection>();
  const endpoint = new WebSocketServer(endpointOptions(MAX_FRAME_BYTES, MAX_FRAGMENTS));
  const admit = (stream: Socket, usage: Usage): void => {
    stream.once('close', () => usage.connections--);
    if (++usage.connections > limits.connectionsPerAddress) stream.destroy();
  };

  const timeouts = { requestTimeout: HANDSHAKE, connectionsCheckingInterval: HANDSHAKE };
  const server = createServer(timeouts, refuseHttp(EXPLANATION));
  server.maxConnections = limits.connections;
  server.on('connection', (stream: Socket) => {
    streams.add(stream.once('close', () => streams.delete(stream)));
    // Counted from the first byte, or one address could fill the relay with unfinished handshakes.
    if (!trustProxy) admit(stream, usages.of(stream.remoteAddress ?? ''));
  });
  server.on('upgrade', (request, _, head) => {
    const { socket: stream, headers } = request;
    const forwarded = trustProxy ? forwardedAddress(headers['x-forwarded-for']) : undefined;
    const usage = usages.of(forwarded ?? stream.remoteAddress ?? '');
    if (trustProxy) admit(stream, usage);
    if (stream.destroyed) return;
    endpoint.handleUpgrade(request, stream, head, (socket) => {
      const connection = new Connection(socket, usage, store, limits.age);
      connections.add(connection);
      socket.once('close', () => connections.delete(connection));
    });
  });

  const listening = abortable(listenOn(server, host, port), options.signal);
  const address = await listening.catch((error: unknown) => {
    // After an abort, it must not begin to listen once the host's name is found.
    server.close();
    throw error;
  });
  // From here on, an error is one connection that the system could not accept.
  server.on('error', () => undefined);
  const heartbeat = setInterval(() => {
    for (const connection of connections) connection.checkAlive();
    store.sweep();
    usages.sweep();
  }, HEARTBEAT);
  const close = async ({ signal }: AbortOptions = {}): Promise<void> => {
    clearInterval(heartbeat);
    const closed = new Promise((resolve) => server.close(resolve));
    for (const stream of streams) stream.destroy();
    await abortable(closed, signal);
  };
  return { url: `ws://${address}`, close };
}

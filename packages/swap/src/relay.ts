// The relay through which the parties of a swap talk. It runs in Node.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';

import { expectOptions, QuorateError } from '@quorate/sdk/internal/runtime';
import { WebSocketServer } from 'ws';

import { Accounts, lastForwarded, type Account } from './relay/accounts.js';
import { MAX_FRAME_BYTES } from './relay/frames.js';
import { expectLimits, type RelayLimits } from './relay/limits.js';
import { Store } from './relay/store.js';
import { Visitor } from './relay/visitor.js';

export type { RelayLimits };

/** Both in milliseconds. */
const HEARTBEAT = 30_000;
const HANDSHAKE = 10_000;
/** Each fragment of a frame costs memory beyond its bytes. */
const MAX_FRAGMENTS = 64;

/** The options of `startRelay`. */
export interface RelayOptions {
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
  /** Drops every connection and every message. */
  close(): Promise<void>;
}

/**
 * Starts a relay. It keeps the latest message of each box in memory, and can read none of them.
 *
 * @throws `invalid-argument` for a bad option, or a host and port on which it cannot listen.
 */
export async function startRelay(options: RelayOptions = {}): Promise<Relay> {
  const known = ['host', 'port', 'limits', 'trustProxy'];
  const { host = '127.0.0.1', port = 0, ...rest } = expectOptions(options, 'options', known);
  if (typeof host !== 'string' || host === '' || !Number.isInteger(port) || port >>> 16 !== 0)
    throw invalid('host must be a name or an address, and port a number from 0 to 65535.');
  const { trustProxy = false } = rest;
  if (typeof trustProxy !== 'boolean') throw invalid('trustProxy must be true or false.');
  const limits = expectLimits(rest.limits);

  const [accounts, store] = [new Accounts(limits), new Store(limits)];
  const streams = new Set<Socket>();
  const visitors = new Set<Visitor>();
  const bounds = { maxPayload: MAX_FRAME_BYTES, maxFragments: MAX_FRAGMENTS };
  const endpoint = new WebSocketServer({ noServer: true, clientTracking: false, ...bounds });
  const admit = (stream: Socket, account: Account): void => {
    stream.once('close', () => account.connections--);
    if (++account.connections > limits.connectionsPerAddress) stream.destroy();
  };

  const timeouts = { requestTimeout: HANDSHAKE, connectionsCheckingInterval: HANDSHAKE };
  const server = createServer(timeouts, (_, response) => {
    response.writeHead(426, { 'content-type': 'text/plain', connection: 'close' });
    response.end('This is a Quorate swap relay. It speaks WebSocket.\n');
  });
  server.maxConnections = limits.connections;
  server.on('connection', (stream: Socket) => {
    streams.add(stream.once('close', () => streams.delete(stream)));
    // Counted from the first byte, or one address could fill the relay with unfinished handshakes.
    if (!trustProxy) admit(stream, accounts.of(stream.remoteAddress ?? ''));
  });
  server.on('upgrade', (request, _, head) => {
    const { socket: stream, headers } = request;
    const forwarded = trustProxy ? lastForwarded(headers['x-forwarded-for']) : undefined;
    const account = accounts.of(forwarded ?? stream.remoteAddress ?? '');
    if (trustProxy) admit(stream, account);
    if (stream.destroyed) return;
    endpoint.handleUpgrade(request, stream, head, (socket) => {
      const visitor = new Visitor(socket, account, store, limits.age);
      visitors.add(visitor);
      socket.once('close', () => visitors.delete(visitor));
    });
  });

  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw invalid(`Cannot listen (${(cause as Error).message}). Choose another host or port.`);
  }
  // From here on, an error is one connection that the system could not accept.
  server.on('error', () => undefined);
  const pulse = setInterval(() => {
    for (const visitor of visitors) visitor.beat();
    store.sweep();
    accounts.sweep();
  }, HEARTBEAT);

  const name = host.includes(':') ? `[${host}]` : host;
  return {
    url: `ws://${name}:${(server.address() as AddressInfo).port}`,
    async close() {
      clearInterval(pulse);
      const closed = new Promise((resolve) => server.close(resolve));
      for (const stream of streams) stream.destroy();
      await closed;
    },
  };
}

function invalid(message: string): QuorateError {
  return new QuorateError('invalid-argument', message);
}

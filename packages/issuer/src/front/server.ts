import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { BUSY_CLOSE } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { WebSocketServer, type WebSocket } from 'ws';

import { describe } from '../errors.js';
import { MAX_PEER_FRAME } from '../mesh/limits.js';
import { forwardedAddress, isLoopback, networkOf } from './address.js';
import { Backlog } from './backlog.js';
import { Capacity, type Client, type Shortage } from './capacity.js';
import type { Desk } from './desk.js';
import { Lobby } from './lobby.js';
import { checkServerOptions, type ServerOptions, type Settings } from './options.js';
import { SHORTAGES, WalletSocket, type Reception } from './wallet-socket.js';

export type { Desk, LiveRequest } from './desk.js';

const ROUTES = new Map<string | undefined, 'wallet' | 'peer' | 'ceremony'>([
  ['/', 'wallet'],
  ['/peer', 'peer'],
  ['/ceremony', 'ceremony'],
]);
/** Each fragment of a message costs memory beyond its bytes. */
const MAX_FRAGMENTS = 1024;
const DRAIN_POLL = 10;

export interface Server {
  readonly url: string;
  /** Wallets' open sockets. */
  readonly connections: number;
  /** Requests in flight. */
  readonly sessions: number;
  /** Greets every wallet anew, ahead of any failure that the desk reports in this turn. */
  greetAgain(): void;
  /** Turns new sockets and requests away, and waits up to `grace` milliseconds for running ones. */
  drain(grace: number): Promise<void>;
  close(): Promise<void>;
}

/** Listens for the WebSockets of wallets and peers on one port. */
export async function listen(options: ServerOptions, desk: Desk): Promise<Server> {
  const front = new Front(checkServerOptions(options), desk);
  await front.open();
  return front;
}

class Front implements Server {
  url = '';
  readonly #settings: Settings;
  readonly #reception: Reception;
  readonly #http: http.Server;
  readonly #lobby: Lobby;
  readonly #endpoints: Record<'wallet' | 'peer' | 'refusal', WebSocketServer>;
  readonly #wallets = new Set<WalletSocket>();
  #closing: Promise<void> | undefined;

  constructor(settings: Settings, desk: Desk) {
    const { limits, tls } = settings;
    this.#settings = settings;
    this.#reception = {
      desk,
      capacity: new Capacity(),
      backlog: new Backlog(limits.bufferedBytes),
    };
    this.#lobby = new Lobby(limits, (cause) => desk.onEvent({ type: 'turned-away', cause }));
    this.#endpoints = {
      wallet: endpoint(limits.frameBytes),
      peer: endpoint(MAX_PEER_FRAME),
      refusal: endpoint(1),
    };
    this.#http = createServer(tls)
      .on('connection', (socket: Socket) => this.#lobby.enter(socket))
      .on('upgrade', (request, _, head) => this.#upgrade(request, head))
      .on('request', (_, response) => {
        const headers = { 'content-type': 'text/plain', upgrade: 'websocket', connection: 'close' };
        response.writeHead(426, headers);
        response.end('This is a Quorate issuer. Connect to it with Committee.connect().\n');
      });
  }

  get connections(): number {
    return this.#reception.capacity.total.connections;
  }

  get sessions(): number {
    return this.#reception.capacity.total.requests;
  }

  async open(): Promise<void> {
    const { host, port, tls } = this.#settings;
    try {
      await once(this.#http.listen(port, host), 'listening');
    } catch (cause) {
      const message = `Cannot listen (${describe(cause)}). Choose another host or port.`;
      throw new QuorateError('invalid-argument', message, { cause });
    }
    // From here on, an error is one connection that the system had no means to accept.
    this.#http.on('error', () =>
      this.#reception.desk.onEvent({ type: 'turned-away', cause: 'connections' }),
    );
    const name = host.includes(':') ? `[${host}]` : host;
    this.url = `${tls ? 'wss' : 'ws'}://${name}:${(this.#http.address() as AddressInfo).port}`;
  }

  greetAgain(): void {
    for (const wallet of this.#wallets) wallet.greet();
  }

  async drain(grace: number): Promise<void> {
    this.#reception.capacity.closing = true;
    const deadline = performance.now() + grace;
    while (!this.#closing && performance.now() < deadline) {
      if (this.sessions === 0 && ![...this.#wallets].some(({ hasUnsent }) => hasUnsent)) return;
      await sleep(DRAIN_POLL);
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    this.#reception.capacity.closing = true;
    const sockets = Object.values(this.#endpoints).flatMap(({ clients }) => [...clients]);
    const closed = [
      new Promise((resolve) => this.#http.close(resolve)),
      ...sockets.map((socket) => new Promise((resolve) => socket.once('close', resolve))),
    ];
    for (const socket of sockets) socket.terminate();
    this.#lobby.close();
    await Promise.all(closed);
  }

  #upgrade(request: http.IncomingMessage, head: Buffer): void {
    const { capacity, desk } = this.#reception;
    const { socket: stream, headers } = request;
    const route = ROUTES.get(request.url?.split('?')[0]);
    if (!route) return refuseUpgrade(stream, 404);
    const { origins } = this.#settings;
    if (origins && headers.origin !== undefined && !origins.has(headers.origin.toLowerCase())) {
      refuseUpgrade(stream, 403);
      return desk.onEvent({ type: 'turned-away', cause: 'origin' });
    }

    const client = this.#clientOf(request);
    const cause = route === 'wallet' ? capacity.takeConnection(client) : capacity.admitPeer(client);
    if (cause) return this.#turnAway(request, head, cause);
    if (route === 'wallet') stream.once('close', () => capacity.releaseConnection(client));
    const taker = route === 'wallet' ? this.#endpoints.wallet : this.#endpoints.peer;
    taker.handleUpgrade(request, stream, head, (socket) => {
      this.#lobby.leave(stream);
      if (route === 'wallet') this.#serve(socket, stream, client);
      else desk.peer(route, socket.on('error', ignore));
    });
  }

  #clientOf({ socket, headers }: http.IncomingMessage): Client {
    const { trustProxy, limits, loopbackLimits } = this.#settings;
    const direct = socket.remoteAddress ?? '';
    const forwarded = trustProxy ? forwardedAddress(headers['x-forwarded-for']) : undefined;
    return {
      network: networkOf(forwarded ?? direct),
      limits: !trustProxy && isLoopback(direct) ? loopbackLimits : limits,
    };
  }

  /** A page cannot see an HTTP status, so the socket is opened in order to say why it closes. */
  #turnAway(request: http.IncomingMessage, head: Buffer, cause: Shortage): void {
    this.#endpoints.refusal.handleUpgrade(request, request.socket, head, (socket) => {
      socket.on('error', ignore).close(BUSY_CLOSE, SHORTAGES[cause]);
    });
    this.#reception.desk.onEvent({ type: 'turned-away', cause });
  }

  #serve(socket: WebSocket, stream: Socket, client: Client): void {
    const wallet = new WalletSocket(socket, stream, client, this.#reception);
    this.#wallets.add(wallet);
    socket.on('close', () => this.#wallets.delete(wallet));
    wallet.greet();
  }
}

function createServer(tls: Settings['tls']): http.Server {
  if (!tls) return http.createServer();
  try {
    return https.createServer(tls);
  } catch (cause) {
    const message = `tls cannot be used (${describe(cause)}). Give a certificate chain and its own key, without a passphrase.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
}

function endpoint(maxPayload: number): WebSocketServer {
  const bounds = { maxPayload, maxFragments: MAX_FRAGMENTS };
  return new WebSocketServer({ noServer: true, perMessageDeflate: false, ...bounds });
}

function refuseUpgrade(stream: Socket, status: number): void {
  const response = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  stream.on('error', ignore).end(response, () => stream.destroy());
}

function ignore(): void {}

import * as http from 'node:http';
import * as https from 'node:https';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import {
  endpointOptions,
  forwardedAddress,
  isLoopback,
  listenOn,
  messageOf,
  networkOf,
  refuseHttp,
} from '@quorate/sdk/internal/node';
import { BUSY_CLOSE } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { type WebSocket, WebSocketServer } from 'ws';

import { BufferBudget } from './buffer-budget.js';
import { Capacity, type Client, type LimitCause } from './capacity.js';
import type { RequestHandler } from './handler.js';
import type { Settings } from './options.js';
import { PendingSockets } from './pending-sockets.js';
import { BUSY_REASONS, WalletSocket, type ServerContext } from './wallet-socket.js';

const ROUTES = new Map<string | undefined, 'wallet' | 'peer' | 'ceremony'>([
  ['/', 'wallet'],
  ['/peer', 'peer'],
  ['/ceremony', 'ceremony'],
]);
const REVOCATION_FILE = /^\/revocation\/(head|[\da-f]{64})(\?|$)/;
const refuseRequest = refuseHttp(
  'This is a Quorate issuer. Connect to it with Committee.connect().',
);
const FILE_HEADERS = {
  'content-type': 'application/octet-stream',
  'cache-control': 'no-store',
  'access-control-allow-origin': '*',
  connection: 'close',
};
const MAX_FRAGMENTS = 1024;
const DRAIN_POLL = 10;

/** Listens on one port for the WebSockets of wallets and peers, and for verifiers' requests for lists. */
export class Server {
  url = '';
  readonly #context: ServerContext;
  readonly #http: http.Server;
  readonly #pendingSockets: PendingSockets;
  readonly #endpoints: Record<'wallet' | 'peer' | 'refusal', WebSocketServer>;
  readonly #wallets = new Set<WalletSocket>();
  #closing: Promise<void> | undefined;

  static async listen(settings: Settings, handler: RequestHandler): Promise<Server> {
    const { host, port, tls } = settings;
    const server = new Server(settings, handler);
    server.url = `${tls ? 'wss' : 'ws'}://${await listenOn(server.#http, host, port)}`;
    // From here on, an error is one connection that the system had no means to accept.
    server.#http.on('error', () => handler.onEvent({ type: 'turned-away', cause: 'connections' }));
    return server;
  }

  private constructor(
    private readonly settings: Settings,
    handler: RequestHandler,
  ) {
    const { limits, tls } = settings;

    this.#context = {
      handler,
      capacity: new Capacity(),
      budget: new BufferBudget(limits.bufferedBytes),
    };
    this.#pendingSockets = new PendingSockets(limits, (cause) =>
      handler.onEvent({ type: 'turned-away', cause }),
    );
    this.#endpoints = {
      wallet: new WebSocketServer(endpointOptions(limits.frameBytes, MAX_FRAGMENTS)),
      peer: new WebSocketServer(endpointOptions(MAX_PEER_FRAME, MAX_FRAGMENTS)),
      refusal: new WebSocketServer(endpointOptions(1, MAX_FRAGMENTS)),
    };
    this.#http = createServer(tls)
      .on('connection', (socket: Socket) => this.#pendingSockets.add(socket))
      .on('upgrade', (request, _, head) => this.#upgrade(request, head))
      .on('request', (request, response) => void this.#respond(request, response));
  }

  /** Wallets' open sockets. */
  get connections(): number {
    return this.#context.capacity.total.connections;
  }

  /** Requests in flight. */
  get sessions(): number {
    return this.#context.capacity.total.requests;
  }

  /** Greets every wallet anew, ahead of any failure that the handler reports in this tick. */
  greetAgain(): void {
    for (const wallet of this.#wallets) wallet.greet();
  }

  /** Turns new sockets and requests away, and waits up to `grace` milliseconds for running ones. */
  async drain(grace: number, signal?: AbortSignal): Promise<void> {
    this.#context.capacity.closing = true;
    const deadline = performance.now() + grace;
    while (!this.#closing && !signal?.aborted && performance.now() < deadline) {
      if (this.sessions === 0 && ![...this.#wallets].some(({ hasUnsent }) => hasUnsent)) return;
      await sleep(DRAIN_POLL);
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    this.#context.capacity.closing = true;
    const sockets = Object.values(this.#endpoints).flatMap(({ clients }) => [...clients]);
    const closed = [
      new Promise((resolve) => this.#http.close(resolve)),
      ...sockets.map((socket) => new Promise((resolve) => socket.once('close', resolve))),
    ];
    for (const socket of sockets) socket.terminate();
    this.#pendingSockets.close();
    await Promise.all(closed);
  }

  /** The socket stays a pending one, which limits how long a download may take. */
  async #respond(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { capacity, handler } = this.#context;
    const [, name] = (request.method === 'GET' && REVOCATION_FILE.exec(request.url ?? '')) || [];
    if (name === undefined) return void refuseRequest(request, response);
    const send = (status: number, file: Uint8Array = new Uint8Array()): void => {
      response.writeHead(status, { ...FILE_HEADERS, 'content-length': file.length }).end(file);
    };
    const client = this.#clientOf(request);
    const cause = capacity.admitVerifier(client);
    if (cause) {
      send(429);
      return handler.onEvent({ type: 'turned-away', cause });
    }
    await handler.revocationFile(name).then(
      (file) => send(file ? 200 : 404, file),
      () => send(503),
    );
  }

  #upgrade(request: http.IncomingMessage, head: Buffer): void {
    const { capacity, handler } = this.#context;
    const { socket: stream, headers } = request;
    const route = ROUTES.get(request.url?.split('?')[0]);
    if (!route) return refuseUpgrade(stream, 404);
    const { origins } = this.settings;
    if (origins && headers.origin !== undefined && !origins.has(headers.origin.toLowerCase())) {
      refuseUpgrade(stream, 403);
      return handler.onEvent({ type: 'turned-away', cause: 'origin' });
    }

    const client = this.#clientOf(request);
    const cause = route === 'wallet' ? capacity.takeConnection(client) : capacity.admitPeer(client);
    if (cause) return this.#turnAway(request, head, cause);
    if (route === 'wallet') stream.once('close', () => capacity.releaseConnection(client));
    const endpoint = route === 'wallet' ? this.#endpoints.wallet : this.#endpoints.peer;
    endpoint.handleUpgrade(request, stream, head, (socket) => {
      this.#pendingSockets.delete(stream);
      if (route === 'wallet') this.#serve(socket, stream, client);
      else handler.peer(route, socket.on('error', ignore));
    });
  }

  #clientOf({ socket, headers }: http.IncomingMessage): Client {
    const { trustProxy, limits, loopbackLimits } = this.settings;
    const direct = socket.remoteAddress ?? '';
    const forwarded = trustProxy ? forwardedAddress(headers['x-forwarded-for']) : undefined;
    return {
      network: networkOf(forwarded ?? direct),
      limits: !trustProxy && isLoopback(direct) ? loopbackLimits : limits,
    };
  }

  /** A page cannot see an HTTP status, so the socket is opened in order to say why it closes. */
  #turnAway(request: http.IncomingMessage, head: Buffer, cause: LimitCause): void {
    this.#endpoints.refusal.handleUpgrade(request, request.socket, head, (socket) => {
      socket.on('error', ignore).close(BUSY_CLOSE, BUSY_REASONS[cause]);
    });
    this.#context.handler.onEvent({ type: 'turned-away', cause });
  }

  #serve(socket: WebSocket, stream: Socket, client: Client): void {
    const wallet = new WalletSocket(socket, stream, client, this.#context);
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
    const message = `tls cannot be used (${messageOf(cause)}). Give a certificate chain and its own key, without a passphrase.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
}

function refuseUpgrade(stream: Socket, status: number): void {
  const response = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  stream.on('error', ignore).end(response, () => stream.destroy());
}

function ignore(): void {}

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { MAX_WALLET_FRAME, QuorateError } from '@quorate/sdk/internal';
import { WebSocketServer, type WebSocket } from 'ws';

import { MAX_PEER_FRAME } from './mesh/mesh.js';

const MAX_CONNECTIONS = 4096;

export interface Routes {
  /** A socket opened on `/`. */
  wallet(socket: WebSocket): void;
  /** A socket opened on `/peer`. */
  peer(socket: WebSocket): void;
}

export interface Server {
  url: string;
  close(): Promise<void>;
}

/** Listens for the WebSockets of wallets and peers on one port. */
export async function listen(host: string, port: number, routes: Routes): Promise<Server> {
  const endpoint = (maxPayload: number): WebSocketServer =>
    new WebSocketServer({ noServer: true, maxPayload, perMessageDeflate: false });
  const endpoints = { wallet: endpoint(MAX_WALLET_FRAME), peer: endpoint(MAX_PEER_FRAME) };

  const http = createServer((_, response) => {
    response.writeHead(426, { 'content-type': 'text/plain', upgrade: 'websocket' });
    response.end('This is a Quorate issuer. Connect to it with Committee.connect().\n');
  });
  http.maxConnections = MAX_CONNECTIONS;
  http.on('upgrade', (request, stream, head) => {
    const route = request.url === '/' ? 'wallet' : request.url === '/peer' ? 'peer' : undefined;
    if (!route) {
      stream.destroy();
      return;
    }
    endpoints[route].handleUpgrade(request, stream, head, (socket) => {
      // `ws` closes the socket itself after a bad or oversized frame.
      socket.on('error', () => undefined);
      routes[route](socket);
    });
  });

  try {
    await once(http.listen(port, host), 'listening');
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    const message = `Cannot listen (${reason}). Choose another host or port.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
  const address = host.includes(':') ? `[${host}]` : host;
  return {
    url: `ws://${address}:${(http.address() as AddressInfo).port}`,
    close: async () => {
      const closed = new Promise((resolve) => http.close(resolve));
      for (const { clients } of Object.values(endpoints)) {
        for (const socket of clients) socket.terminate();
      }
      http.closeAllConnections();
      await closed;
    },
  };
}

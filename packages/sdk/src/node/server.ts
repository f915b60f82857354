import { once } from 'node:events';
import type { RequestListener, Server } from 'node:http';
import type { AddressInfo } from 'node:net';

import { messageOf, QuorateError } from '../runtime/errors.js';

/** Resolves to the `host:port` of the server's URL. */
export async function listenOn(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const message = `Cannot listen (${messageOf(cause)}). Choose another host or port.`;
    throw new QuorateError('invalid-argument', message, { cause });
  }
  return `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/** For a `WebSocketServer`. Fragments have a limit too, since each costs memory beyond its bytes. */
export function endpointOptions(maxPayload: number, maxFragments: number): object {
  return { noServer: true, perMessageDeflate: false, maxPayload, maxFragments };
}

/** Tells whoever speaks plain HTTP to a WebSocket server what it is. */
export function refuseHttp(explanation: string): RequestListener {
  const headers = { 'content-type': 'text/plain', upgrade: 'websocket', connection: 'close' };
  return (_, response) => response.writeHead(426, headers).end(`${explanation}\n`);
}

// A WebSocket proxy to stand before an issuer, so that every message to or from it can be delayed.

import { once } from 'node:events';
import { createServer } from 'node:net';

import WebSocket, { WebSocketServer } from 'ws';

const HOST = '127.0.0.1';

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, HOST), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/**
 * `carry({ way, bytes, deliver })` gets each message, and must deliver them in order. `way` is
 * `fromWallet`, `toWallet`, `betweenIssuers`, or `catchUp` where an issuer asks for certificates
 * as a wallet would. The issuer must listen with the `address` given.
 */
export async function startProxy(carry) {
  const server = new WebSocketServer({ host: HOST, port: 0 });
  await once(server, 'listening');
  const port = await freePort();
  server.on('connection', (outer, { url, headers }) => {
    const inner = new WebSocket(`ws://${HOST}:${port}${url}`);
    const opened = new Promise((resolve) => inner.on('open', resolve));
    const isWallet = url === '/' && headers['user-agent'] !== 'quorate-issuer';
    const issuerWay = url === '/' ? 'catchUp' : 'betweenIssuers';
    for (const [from, to, walletWay] of [
      [outer, inner, 'fromWallet'],
      [inner, outer, 'toWallet'],
    ]) {
      const way = isWallet ? walletWay : issuerWay;
      from.on('message', (data) =>
        carry({ way, bytes: data.length, deliver: () => opened.then(() => to.send(data)) }),
      );
      from.on('error', () => undefined).on('close', () => to.terminate());
    }
  });
  return {
    address: { port, url: `ws://${HOST}:${server.address().port}` },
    close() {
      for (const socket of server.clients) socket.terminate();
      server.close();
    },
  };
}

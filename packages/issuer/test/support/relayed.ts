// Real issuers, each behind a relay that a test can make misbehave towards wallets.

import { once } from 'node:events';

import { decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import WebSocket, { WebSocketServer } from 'ws';

import { Issuer } from '../../src/index.js';

async function relayed(options) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const probe = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));

  const url = `ws://127.0.0.1:${server.address().port}`;
  const relay = {
    node: await Issuer.listen({
      policy: 'open',
      storage: 'memory',
      rawSigning: { hidden: [0] },
      evaluation: true,
      threads: 0,
      ...options,
      port,
      url,
    }),
    direct: `ws://127.0.0.1:${port}`,
    /** The frames that wallets sent, and those that the issuer answered with. */
    requests: [],
    answers: [],
    /** Each maps a decoded frame to another, to raw bytes, or to nothing for silence. */
    toIssuer: (frame) => frame,
    toWallet: (frame) => frame,
    cutWallets: () => wallets.forEach((socket) => socket.terminate()),
    async close() {
      await relay.node.close();
      server.clients.forEach((socket) => socket.terminate());
      server.close();
    },
  };
  const wallets = new Set();
  server.on('connection', (outer, request) => {
    const inner = new WebSocket(`ws://127.0.0.1:${port}${request.url}`);
    const opened = new Promise((resolve) => inner.on('open', resolve));
    const fromWallet = request.url === '/' && request.headers['user-agent'] !== 'quorate-issuer';
    if (fromWallet) wallets.add(outer);
    const pass = (to, data, log, change) => {
      if (!fromWallet) return to.send(data);
      // Cancellations and probes ask for no work.
      if (decodeFrame(data).patience !== 0) log.push(decodeFrame(data));
      const changed = change(decodeFrame(Uint8Array.from(data)));
      if (changed) to.send(changed instanceof Uint8Array ? changed : encodeFrame(changed));
    };
    outer.on('message', (data) =>
      opened.then(() => pass(inner, data, relay.requests, relay.toIssuer)),
    );
    inner.on('message', (data) => pass(outer, data, relay.answers, relay.toWallet));
    for (const [socket, other] of [
      [inner, outer],
      [outer, inner],
    ]) {
      socket.on('error', () => undefined).on('close', () => other.terminate());
    }
  });
  return relay;
}

export async function startRelayedCommittee({
  threshold = 2,
  size = 3,
  credentials = [],
  ...options
} = {}) {
  const relays = [];
  while (relays.length < size) relays.push(await relayed(options));
  const issuers = relays.map(({ node }) => node.card);
  const [file] = await Promise.all(
    relays.map(({ node }) => node.generateKeys({ threshold, issuers, credentials })),
  );
  return {
    file,
    issuer: (number) => relays[number - 1],
    relays,
    close: () => Promise.all(relays.map((relay) => relay.close())),
  };
}

import { once } from 'node:events';
import { connect, createServer } from 'node:net';

import { onTestFinished } from 'vitest';

/** A TCP proxy to a port on loopback. While it is cut, sockets stay open and nothing passes. */
export async function startProxy(port) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer((outer) => {
    const inner = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [inner, outer],
      [outer, inner],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('data', (bytes) => isCut || to.write(bytes)).on('error', () => undefined);
      from.on('close', () => isCut || to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const reset = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => (reset(), void server.close()));
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    cut: () => (isCut = true),
    /** The old streams have lost bytes, so they end. */
    mend: () => (reset(), (isCut = false)),
  };
}

// An HTTP server that only this machine can reach, and only by its own name.

import { once } from 'node:events';
import { createServer } from 'node:http';

/** Listens on `port`, or on a free one if that is taken. It answers once `serve` has a handler. */
export async function listenOnLoopback(hostname, port) {
  const server = createServer();
  const listen = (chosen) => once(server.listen(chosen, '127.0.0.1'), 'listening');
  await listen(port).catch((error) => {
    if (error.code !== 'EADDRINUSE' && error.code !== 'EACCES') throw error;
    return listen(0);
  });
  const bound = server.address().port;
  const { host, origin, href } = new URL(`http://${hostname}:${bound}/`);
  let serve;
  const handler = new Promise((resolve) => (serve = resolve));
  server.on('request', async (request, response) => {
    // A site that has pointed its own name at loopback sends that name, and is only sent away.
    if (request.headers.host === host) (await handler)(request, response);
    else response.writeHead(303, { Location: href }).end();
  });
  return {
    port: bound,
    origin,
    url: href,
    serve,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

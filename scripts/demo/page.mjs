// Serves the built wallet page and the committee file on loopback.

import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const HOST = '127.0.0.1';
const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

function contentSecurityPolicy(file) {
  const issuers = file.issuers.map(({ url }) => new URL(url).origin);
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "img-src 'self'",
    `connect-src 'self' ${issuers.join(' ')}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}

/** Everything is read at the start, so no request can name a file on disk. */
function readFiles(folder) {
  const names = readdirSync(folder, { recursive: true });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return new Map(files.map((name) => [`/${name}`, readFileSync(join(folder, name))]));
}

/** Listens on `port`, or on a free one if that is taken. */
export async function servePage({ folder, file, port }) {
  const files = readFiles(folder).set('/committee.json', JSON.stringify(file, undefined, 2));
  const headers = {
    'Cache-Control': 'no-store',
    'Content-Security-Policy': contentSecurityPolicy(file),
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
  };
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0].replace(/^\/$/, '/index.html');
    if (!files.has(path)) return response.writeHead(404, headers).end();
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    response.writeHead(200, { ...headers, 'Content-Type': type }).end(files.get(path));
  });

  const listen = (chosen) => once(server.listen(chosen, HOST), 'listening');
  await listen(port).catch((error) => {
    if (error.code !== 'EADDRINUSE' && error.code !== 'EACCES') throw error;
    return listen(0);
  });
  const bound = server.address().port;
  return {
    port: bound,
    url: `http://${HOST}:${bound}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

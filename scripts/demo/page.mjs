// Serves the built wallet page, the committee file, the demo's settings and its controls.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';

import { controlsOf, PATHS, useControl } from './controls.mjs';

const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

function contentSecurityPolicy(file, { relay, chains }) {
  const servers = [...file.issuers, { url: relay }, ...chains].map(
    ({ url }) => new URL(url).origin,
  );
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "img-src 'self'",
    `connect-src 'self' ${servers.join(' ')}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    'trusted-types worker-url',
  ].join('; ');
}

/** Everything is read at the start, so no request can name a file on disk. */
function readFiles(folder) {
  const names = readdirSync(folder, { recursive: true });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return new Map(files.map((name) => [`/${name}`, readFileSync(join(folder, name))]));
}

/** Gives a request handler. `origin` is the page's own, and `shop` the example shop's address. */
export function walletPage({ folder, origin, shop, issuers, network }) {
  const settings = { ...network.settings, ...PATHS, shop };
  const files = readFiles(folder)
    .set('/committee.json', JSON.stringify(issuers.file, undefined, 2))
    .set('/demo.json', JSON.stringify(settings, undefined, 2));
  const controls = controlsOf({ issuers, network });
  const headers = {
    'Cache-Control': 'no-store',
    'Content-Security-Policy': contentSecurityPolicy(issuers.file, network.settings),
    'Referrer-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
  };
  return async (request, response) => {
    const path = request.url.split('?')[0].replace(/^\/$/, '/index.html');
    const control = controls.get(`${request.method} ${path}`);
    if (control) {
      const [status, body] = await useControl(control, request, origin);
      response.writeHead(status, { ...headers, 'Content-Type': TYPES['.json'] });
      return response.end(JSON.stringify(body));
    }
    if (!files.has(path)) return response.writeHead(404, headers).end();
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    response.writeHead(200, { ...headers, 'Content-Type': type }).end(files.get(path));
  };
}

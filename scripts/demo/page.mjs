// Serves the built wallet page, the committee file, the demo's settings and its controls.

import express from 'express';

import { controls, PATHS } from './controls.mjs';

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

/** Gives a request handler. `origin` is the page's own, and `shop` the example shop's address. */
export function walletPage({ folder, origin, shop, issuers, network }) {
  const headers = {
    'Cache-Control': 'no-store',
    'Content-Security-Policy': contentSecurityPolicy(issuers.file, network.settings),
    'Referrer-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
  };
  return express()
    .disable('x-powered-by')
    .use((req, res, next) => {
      res.set(headers);
      next();
    })
    .get('/committee.json', (req, res) => res.json(issuers.file))
    .get('/demo.json', (req, res) => res.json({ ...network.settings, ...PATHS, shop }))
    .use(express.static(folder), controls({ origin, issuers, network }));
}

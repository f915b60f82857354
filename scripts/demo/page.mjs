// Serves the wallet as `quorate wallet` writes it, with the demo's settings and its controls.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import express from 'express';

import { writeWallet } from '../../packages/issuer/dist/cli/wallet/site.js';
import { controls, PATHS } from './controls.mjs';

/** Gives a request handler. `origin` is the page's own, and `shop` the example shop's address. */
export async function walletPage({ origin, shop, issuers, network, desk }) {
  const folder = join(issuers.folder, 'wallet');
  await writeWallet(folder, issuers.file);
  const page = join(folder, 'index.html');
  await writeFile(page, (await readFile(page, 'utf8')).replace('<html', '<html data-demo'));
  return express()
    .disable('x-powered-by')
    .use((req, res, next) => {
      res.set('Cache-Control', 'no-store');
      next();
    })
    .get('/committee.json', (req, res) => res.json(issuers.file))
    .get('/demo.json', (req, res) => res.json({ ...network.settings, ...PATHS, shop }))
    .use(express.static(folder), controls({ origin, issuers, network, desk }));
}

// npm start                 starts an OpenID provider, four issuers, a swap relay and two chains,
//                           gets a credential and serves the wallet and an example shop
// npm start -- --port N     serves the wallet on another port, and the shop on the next
// npm start -- --once       also runs one swap, and exits

import { parseArgs } from 'node:util';

import { Accounts } from './demo/accounts.mjs';
import { helpDesk } from './demo/help-desk.mjs';
import { idCard, names, residentPass, secondVersion } from './demo/id-card.mjs';
import { listenOnLoopback } from './demo/loopback.mjs';
import { buildEverything } from './lib/packages.mjs';
import { main, Stop } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

const THRESHOLD = 2;
const SIZE = 4;
const OPTIONS = { once: { type: 'boolean' }, port: { type: 'string', default: '8420' } };

/** npm cannot pass on the signal that kills it outright, so notice when it has gone. */
function exitWithNpm() {
  if (process.env.npm_lifecycle_event !== 'start') return;
  const npm = process.ppid;
  setInterval(() => process.ppid !== npm && process.kill(process.pid), 500).unref();
}

function parsePort(text) {
  if (/^\d{1,5}$/.test(text.trim()) && Number(text) <= 65535) return Number(text);
  throw new Stop('--port must be a number from 0 to 65535.');
}

await main(async () => {
  const { values } = parseArgs({ options: OPTIONS });
  const port = parsePort(values.port);
  exitWithNpm();
  await setUp();
  await buildEverything({ quick: true });

  // Passkeys need a name. The shop gets another, since cookies take no notice of ports.
  const page = await listenOnLoopback('localhost', port);
  const shop = await listenOnLoopback('127.0.0.1', port && (port + 1) % 65536);
  const login = await listenOnLoopback('127.0.0.1', 0);

  // Imported late, because they need npm's packages and the build.
  const { createProvider, providerEntry } = await import('./demo/provider.mjs');
  const { startIssuers } = await import('./demo/issuers.mjs');
  const termsFor = (type) => ({
    credentials: [type, residentPass],
    providers: [{ ...providerEntry(login.origin, type), types: [type.type, residentPass.type] }],
  });
  const terms = { names, ...termsFor(idCard), later: termsFor(secondVersion) };
  const issuers = await startIssuers({ threshold: THRESHOLD, size: SIZE, ...terms });
  const accounts = new Accounts();
  login.serve(await createProvider({ issuer: login.origin, wallet: page.url, accounts }));
  await (await import('./demo/credential.mjs')).showCredential(issuers.file, page.url);
  const network = await (await import('./demo/network.mjs')).startNetwork();
  if (values.once) await (await import('./demo/swap.mjs')).showSwap(network);

  const { createShop } = await import('../apps/shop/server.js');
  const { walletPage } = await import('./demo/page.mjs');
  const trust = [{ file: issuers.file, url: `${page.url}committee.json`, every: 1 }];
  const site = createShop({ origin: shop.origin, wallet: page.url, trust });
  // A real site hears of an order at its next refresh, minutes later.
  const desk = helpDesk({ provider: login.origin, accounts, issuers, onOrder: site.refresh });
  page.serve(await walletPage({ origin: page.origin, shop: shop.url, issuers, network, desk }));
  shop.serve(site);
  // So the shop has a list before any issuer is switched off.
  await site.refresh();

  if (port !== 0 && page.port !== port) {
    console.log(`\nPort ${port} is taken, so another is used. A browser keeps a wallet per port.`);
  }
  console.log(`\nWallet page: ${page.url}\nExample shop: ${shop.url}`);
  if (!values.once)
    return console.log('Press Ctrl-C to stop. The keys and the chains end with this run.');
  await Promise.all([page.close(), shop.close(), login.close(), issuers.stop(), network.stop()]);
});

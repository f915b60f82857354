// npm start                 starts three issuers, a swap relay and two chains, gets a blind
//                           signature and serves the wallet and an example shop
// npm start -- --port N     serves the wallet on another port, and the shop on the next
// npm start -- --once       also runs one swap, and exits

import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { idCard } from './demo/id-card.mjs';
import { listenOnLoopback } from './demo/loopback.mjs';
import { buildEverything } from './lib/packages.mjs';
import { main, root, Stop } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

const THRESHOLD = 2;
const SIZE = 3;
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

  // Imported late, because they need npm's packages and the build.
  const { startIssuers } = await import('./demo/issuers.mjs');
  const issuers = await startIssuers({ threshold: THRESHOLD, size: SIZE, credentials: [idCard] });
  const { showBlindSignature } = await import('./demo/signature.mjs');
  await showBlindSignature(issuers.file);
  const network = await (await import('./demo/network.mjs')).startNetwork();
  if (values.once) await (await import('./demo/swap.mjs')).showSwap(network);

  const page = await listenOnLoopback('127.0.0.1', port);
  // Under another name, since cookies take no notice of ports.
  const shop = await listenOnLoopback('localhost', port && (port + 1) % 65536);
  const { createShop } = await import('../apps/shop/server.js');
  const { walletPage } = await import('./demo/page.mjs');
  const folder = join(root, 'apps/wallet/dist');
  page.serve(walletPage({ folder, origin: page.origin, shop: shop.url, issuers, network }));
  shop.serve(createShop({ origin: shop.origin, wallet: page.url, trust: [issuers.file] }));

  if (port !== 0 && page.port !== port) {
    console.log(`\nPort ${port} is taken, so another is used. A browser keeps a wallet per port.`);
  }
  console.log(`\nWallet page: ${page.url}\nExample shop: ${shop.url}`);
  if (values.once) await Promise.all([page.close(), shop.close(), issuers.stop(), network.stop()]);
  else console.log('Press Ctrl-C to stop. The keys and the chains end with this run.');
});

// npm start                 starts three issuers, a swap relay and two chains, gets a blind
//                           signature and serves the wallet page
// npm start -- --port N     serves the page on another port
// npm start -- --once       also runs one swap, and exits

import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { startIssuers } from './demo/issuers.mjs';
import { servePage } from './demo/page.mjs';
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
  // The demo is quick enough on WebAssembly.
  await buildEverything({ addons: false });

  const issuers = await startIssuers({ threshold: THRESHOLD, size: SIZE });
  // Imported late, because they need the build.
  const { showBlindSignature } = await import('./demo/signature.mjs');
  await showBlindSignature(issuers.file);
  const network = await (await import('./demo/network.mjs')).startNetwork();
  if (values.once) await (await import('./demo/swap.mjs')).showSwap(network);

  const page = await servePage({
    folder: join(root, 'apps/wallet/dist'),
    file: issuers.file,
    network,
    port,
  });
  if (port !== 0 && page.port !== port) console.log(`\nPort ${port} is taken, so another is used.`);
  console.log(`\nWallet page: ${page.url}`);
  if (values.once) await Promise.all([page.close(), issuers.stop(), network.stop()]);
  else console.log('Press Ctrl-C to stop. The keys and the chains exist only in memory.');
});

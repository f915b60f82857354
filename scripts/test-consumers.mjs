// Installs the tarballs outside the checkout and uses them from each kind of host:
// `npm run test:consumers -- [--keep] [FILTER...]`. `--keep` leaves the installed folders to look at.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { main, root, run, runInstalled, step } from './lib/process.mjs';
import { checkRootManifest } from './pack/root-manifest.mjs';
import { writeTarballs } from './pack/tarballs.mjs';

await main(async () => {
  const options = { keep: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  checkRootManifest();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'quorate-consumers-')));
  try {
    // As in a git install, `prepare` has to build this, and whatever else is out of date.
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    await run('npm', ['pack', '--loglevel=warn', '--pack-destination', folder]);
    await writeTarballs(folder);
    const config = ['--config', 'test/consumers/vitest.config.ts'];
    const env = { ...process.env, QUORATE_CONSUMERS: folder };
    await runInstalled('vitest', ['run', ...config, ...positionals], { env });
  } finally {
    if (values.keep) step(`Kept ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
  }
});

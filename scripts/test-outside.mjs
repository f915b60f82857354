// Runs whole swaps on the nodes that people really use: `npm run test:outside -- [FILTER...]`.

import { buildEverything } from './lib/packages.mjs';
import { runInstalled, step } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

await script(async () => {
  await buildEverything();
  step('Running swaps on real nodes');
  const config = ['--config', 'test/outside/vitest.config.ts'];
  await runInstalled('vitest', ['run', ...config, ...process.argv.slice(2)]);
});

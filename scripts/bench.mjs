// Builds the packages, then runs the benchmarks with the given arguments.

import { buildPackages } from './lib/packages.mjs';
import { run } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

await script(async () => {
  await buildPackages();
  await run(process.execPath, ['bench/main.mjs', ...process.argv.slice(2)]);
});

// Builds the packages, then runs the benchmarks with the given arguments.

import { buildPackages } from './lib/packages.mjs';
import { main, run } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

await main(async () => {
  await setUp();
  await buildPackages();
  await run(process.execPath, ['bench/main.mjs', ...process.argv.slice(2)]);
});

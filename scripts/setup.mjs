// Installs the build tools that are missing. Every other script does this first.

import { main, step } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

await main(async () => {
  await setUp();
  step('All tools are ready');
});

// npm test                     the Rust tests, then vitest, which receives any options
// npm test -- FILTER...        vitest alone, on the matching files
// npm test -- --rust [ARG...]  cargo test alone, with those arguments

import { buildEverything } from './lib/packages.mjs';
import { run, runInstalled, step, together } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

function testRust(args) {
  step('Running the Rust tests');
  return run('cargo', ['test', '--locked', ...args]);
}

await script(async () => {
  const args = process.argv.slice(2);
  if (args[0] === '--rust') return testRust(args.slice(1));
  const withRust = args.every((argument) => argument.startsWith('-'));
  // Side by side, since linking and wasm-opt each keep only one core busy.
  await together([buildEverything(), withRust && testRust(['--workspace'])]);
  step('Running the TypeScript tests');
  await runInstalled('vitest', ['run', ...args]);
});

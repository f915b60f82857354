// Formats the Rust and everything that oxfmt knows.

import { run, runInstalled } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

await script(async () => {
  await run('cargo', ['fmt', '--all']);
  for (const folder of ['fuzz', 'tools']) {
    await run('cargo', ['fmt', '--manifest-path', `${folder}/Cargo.toml`]);
  }
  await runInstalled('oxfmt', []);
});

// Formats the Rust and everything that prettier knows.

import { main, run, runInstalled } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

await main(async () => {
  await setUp();
  await run('cargo', ['fmt', '--all']);
  await run('cargo', ['fmt', '--manifest-path', 'fuzz/Cargo.toml']);
  await runInstalled('prettier', ['--write', '--log-level', 'warn', '.']);
});

// Fuzzes the decoders: `npm run fuzz -- [TARGET...] [--seconds N]`. Without a target it runs all.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

import { output, root, run, step, Stop } from './lib/process.mjs';
import { script } from './lib/setup.mjs';
import { setUpCargoFuzz } from './lib/setup/cargo-tools.mjs';

/** An input that takes longer counts as a finding. */
const SECONDS_PER_INPUT = 20;
/** No sanitizer, which would need a nightly Rust. Overflow checks and debug assertions are on. */
const BUILD = ['--sanitizer', 'none', '--codegen-units', '16'];

function fuzz(cargoFuzz, target, seconds) {
  const corpus = join(root, 'fuzz/corpus', target);
  mkdirSync(corpus, { recursive: true });
  const env = { ...process.env, RUSTC_BOOTSTRAP: '1', QUORATE_FUZZ_SEEDS: corpus };
  const limits = [`-max_total_time=${seconds}`, `-timeout=${SECONDS_PER_INPUT}`];
  return run(cargoFuzz, ['run', ...BUILD, target, '--', ...limits], { env });
}

const OPTIONS = { seconds: { type: 'string', default: '60' } };

await script(async ({ values, positionals }) => {
  if (!/^[1-9]\d{0,7}$/.test(values.seconds)) {
    throw new Stop('--seconds must be a whole number above 0: the time for each target.');
  }
  if (!output('c++', ['--version'])) {
    throw new Stop('libFuzzer needs a C++ compiler: install g++ or clang.');
  }
  const cargoFuzz = await setUpCargoFuzz();
  // cargo-fuzz has no --locked, and would update a lock file that is out of date.
  await run('cargo', ['fetch', '--locked', '--manifest-path', 'fuzz/Cargo.toml'], { quiet: true });
  const targets = output(cargoFuzz, ['list'])?.split('\n') ?? [];
  if (targets.length === 0)
    throw new Stop(`No targets found: see what \`${cargoFuzz} list\` says.`);
  const unknown = positionals.find((name) => !targets.includes(name));
  if (unknown !== undefined) {
    throw new Stop(`There is no target ${JSON.stringify(unknown)}. Use: ${targets.join(', ')}.`);
  }
  const failed = [];
  for (const target of positionals.length > 0 ? positionals : targets) {
    step(`Fuzzing ${target} for ${values.seconds} s`);
    await fuzz(cargoFuzz, target, values.seconds).catch(() => failed.push(target));
  }
  if (failed.length > 0) {
    throw new Stop(`Failed: ${failed.join(', ')}. An input at fault is kept in fuzz/artifacts.`);
  }
}, OPTIONS);

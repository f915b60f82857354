// Runs every formatter and linter in checking mode, and reports all that fail.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

import { buildModules, wasmEnvironment } from './lib/wasm.mjs';
import { buildContracts } from './lib/contracts.mjs';
import { root, run, runInstalled, runTsc, step, Stop } from './lib/process.mjs';
import { script } from './lib/setup.mjs';
import { WASM_TARGET } from './lib/setup/rust.mjs';

const STRICT = ['--', '-D', 'warnings'];

function clippy(args, env) {
  return run('cargo', ['clippy', '--locked', '--quiet', ...args, ...STRICT], { env });
}

/** Listed here, since dependency-cruiser's glob walks target/ too, and fails beside a build. */
const SOURCES = ['packages', 'apps']
  .flatMap((parent) => readdirSync(join(root, parent)).map((name) => join(parent, name, 'src')))
  .filter((folder) => existsSync(join(root, folder)));
const FUZZ = ['--manifest-path', 'fuzz/Cargo.toml'];
const TOOLS = ['--manifest-path', 'tools/Cargo.toml'];

const CHECKS = {
  TypeScript: () => runTsc([]),
  oxlint: () => runInstalled('oxlint', []),
  // Tests have no annotations, so these rules are for the source alone.
  'oxlint with types': () => runInstalled('oxlint', ['--type-aware', ...SOURCES]),
  'dependency-cruiser': () => runInstalled('depcruise', [...SOURCES, '--no-progress']),
  oxfmt: () => runInstalled('oxfmt', ['--check']),
  rustfmt: () => run('cargo', ['fmt', '--all', '--check']),
  clippy: () => clippy(['--workspace', '--all-targets'], process.env),
  'clippy for wasm32': () =>
    clippy(['--package', 'quorate-wasm-*', '--target', WASM_TARGET], wasmEnvironment()),
  'rustfmt for fuzz/': () => run('cargo', ['fmt', ...FUZZ, '--check']),
  'clippy for fuzz/': () =>
    clippy([...FUZZ, '--no-default-features', '--target-dir', 'target'], process.env),
  'rustfmt for tools/': () => run('cargo', ['fmt', ...TOOLS, '--check']),
  // As a build, which finds its dependencies compiled by the set-up. A check would go through them again.
  'clippy for tools/': () =>
    run('cargo', ['rustc', '--locked', '--quiet', ...TOOLS, '--target-dir', 'target', ...STRICT], {
      env: { ...process.env, RUSTC_WORKSPACE_WRAPPER: 'clippy-driver' },
    }),
};

await script(async () => {
  // The types of the bindings and the contract come from the build.
  await buildModules({ quick: true });
  await buildContracts();
  const failed = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    step(`Running ${name}`);
    await check().catch(() => failed.push(name));
  }
  if (failed.length > 0) throw new Stop(`Failed: ${failed.join(', ')}.`);
});

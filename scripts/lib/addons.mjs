// Builds the modules that servers use as Node addons for this machine, beside their WebAssembly.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

import { generatedFolder, pathRemaps, revisionOf } from './wasm.mjs';
import { buildIfStale, fingerprint } from './cache.mjs';
import { output, root, run, step, Stop } from './process.mjs';

const MODULES = ['credentials', 'issuer'];
const LIBRARY = process.platform === 'darwin' ? 'lib*.dylib' : 'lib*.so';
/** Node unloads an addon with the last thread that used it, which would abandon its caches. */
const STAY_LOADED = process.platform === 'linux' ? ['-Clink-arg=-Wl,-z,nodelete'] : [];

/**
 * The release profile itself, so that the macros that the WebAssembly needed are not compiled again.
 * Thin LTO signs faster than fat. A panic must unwind, since aborting would end the whole process.
 */
const PROFILE = [
  '--release',
  '--config=profile.release.lto="thin"',
  '--config=profile.release.panic="unwind"',
];

const stemOf = (name) => join(generatedFolder(name), `${name}.${process.platform}-${process.arch}`);

/** Each addon, and the label that the loader checks before it runs any of its code. */
export const addonFiles = MODULES.flatMap((name) => [
  `${stemOf(name)}.node`,
  `${stemOf(name)}.json`,
]);

/** WebAssembly can serve instead, so outside CI a failure is only a warning. */
export async function buildAddons() {
  const recipe = ['Cargo.toml', 'scripts/lib/addons.mjs'];
  try {
    await buildIfStale({
      name: 'addons',
      inputs: () => fingerprint(recipe, [output('rustc', ['-V']), ...MODULES.map(revisionOf)]),
      outputs: addonFiles,
      build,
    });
  } catch (error) {
    if (process.env.CI === 'true' || !(error instanceof Stop)) throw error;
    console.error(`${error.message}\nWarning: no native addon was built. WebAssembly will serve.`);
  }
}

async function build(scratch) {
  step('Building the native addons');
  const revisions = MODULES.map(revisionOf);
  const target = join(root, 'target');
  const crates = MODULES.flatMap((name) => ['--package', `quorate-wasm-${name}`]);
  // These flags replace the caller's, which could tie the binary to this machine's processor.
  const flags = [...pathRemaps(), '-Cstrip=symbols', ...STAY_LOADED];
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') };
  // With a target named, cargo keeps the flags from the macros.
  const host = output('rustc', ['--print', 'host-tuple']);
  const how = ['--locked', ...PROFILE, '--target', host, '--target-dir', target];
  await run('cargo', ['build', ...how, ...crates], { quiet: true, env });

  // Renamed into place, since writing over a library crashes the processes that have it loaded.
  const install = (path, contents) => {
    writeFileSync(join(scratch, 'next'), contents);
    renameSync(join(scratch, 'next'), path);
  };
  for (const [index, name] of MODULES.entries()) {
    const binary = readFileSync(
      join(target, host, 'release', LIBRARY.replace('*', `quorate_wasm_${name}`)),
    );
    const label = { revision: revisions[index], crc32: crc32(binary) };
    mkdirSync(generatedFolder(name), { recursive: true });
    install(`${stemOf(name)}.node`, binary);
    install(`${stemOf(name)}.json`, `${JSON.stringify(label)}\n`);
  }
}

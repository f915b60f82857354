// Builds each crate in crates/wasm into a package's src/generated/.

import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { Worker } from 'node:worker_threads';

import { buildIfStale, fingerprint } from './cache.mjs';
import { binaryModule, glueModule } from './glue.mjs';
import { pack } from './pack.mjs';
import { cut, readCode } from './parts.mjs';
import { output, root, run, step, Stop, together } from './process.mjs';
import { markAsQuick } from './quick.mjs';
import { setUpBindgen } from './setup/cargo-tools.mjs';
import { WASM_TARGET } from './setup/rust.mjs';

// RustCrypto gives wasm32 64-bit limbs, whose products WebAssembly must emulate. With 32-bit limbs
// secp256k1 is more than twice as fast, and the binary is smaller.
const RUSTFLAGS = ['-Ctarget-feature=+simd128', '--cfg=cpubits="32"'];

// For the modules whose download has a target, the crates that are compiled for size, by level. They
// hold the bindings and the protocols, and spend nearly all their time in the arithmetic of other crates.
const SMALL_CRATES = {
  adaptor: { z: ['adaptor-bindings'] },
  credentials: {
    s: ['bbs', 'zk'],
    z: [
      'bbs-bindings',
      'channel',
      'committee-bindings',
      'credential',
      'credentials-bindings',
      'threshold',
      'wasm-shared',
    ],
  },
};

// The modules of which some apps need only a part, with the bindings that each such use calls. These
// must give out no handles. Node starts sooner from a `file` that has just what the use needs.
const USES = {
  credentials: [
    { stem: 'credentials-bbs', roots: /^bbs/, file: 'credentials-bbs.part' },
    {
      stem: 'credentials-verifier',
      roots: /^(certificateEncode|(certificate|head|list|query)Check|presentationVerify)$/,
    },
  ],
};

const crates = join(root, 'crates/wasm');

function allModules() {
  const manifestOf = (name) => readFileSync(join(crates, name, 'Cargo.toml'), 'utf8');
  return readdirSync(crates).filter((name) => manifestOf(name).includes('cdylib'));
}

/** Builds the named modules, or all of them. A `quick` build leaves a fresh optimised one alone. */
export async function buildModules({ names = [], quick = false } = {}) {
  const known = allModules();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Stop(`There is no module "${unknown}". Choose from: ${known.join(', ')}.`);
  let all;
  // One run for all would give each module the features that any needs, and one level for a crate.
  const compileModule = quick
    ? () => (all ??= compile(known, 'dev'))
    : (name) => compile([name], 'release', smallCrates(name));
  const compilers = [
    output('rustc', ['-V']),
    relative(root, process.env.CC_wasm32_unknown_unknown),
  ];
  // Cargo compiles one at a time, while wasm-opt works on those that are done.
  const builds = (names.length > 0 ? names : known).map((name) =>
    buildModule(name, quick, compilers, compileModule),
  );
  await together([...builds, buildBoundary()]);
}

/** Declares in TypeScript the types, constants and functions that cross from Rust. */
function buildBoundary() {
  const folder = generatedFolder('credentials');
  return buildIfStale({
    name: 'boundary',
    inputs: () => fingerprint(['crates', 'tools/src']),
    outputs: ['types.ts', 'codecs.ts'].map((file) => join(folder, file)),
    async build() {
      mkdirSync(folder, { recursive: true });
      await run(await setUpBindgen(), ['boundary', join(root, 'crates'), folder], { quiet: true });
    },
  });
}

/** Where a module's binaries go. */
export function generatedFolder(name) {
  return join(root, 'packages', name === 'issuer' ? 'issuer' : 'sdk', 'src/generated');
}

/** Identifies a module's Rust sources, so that the loader can tell whether an addon has the same. */
export function revisionOf(name) {
  return fingerprint(['Cargo.lock', ...localDependencies(join(crates, name))]).slice(0, 16);
}

/** The flags that keep this machine's folders out of a binary. */
export function pathRemaps() {
  const prefixes = [
    [process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'cargo'],
    [root, 'quorate'],
    [output('rustc', ['--print', 'sysroot']), 'rust'],
  ];
  return prefixes.map(([from, to]) => `--remap-path-prefix=${from}=${to}`);
}

/** The environment in which cargo compiles for wasm32. */
export function wasmEnvironment() {
  const header = join(root, 'crates/curve/weak.h');
  // The header makes blst's field routines replaceable. Cargo does not watch it, but it does watch
  // these flags, so they carry its digest.
  const digest = fingerprint([header]).slice(0, 16);
  return {
    ...process.env,
    CARGO_ENCODED_RUSTFLAGS: [...RUSTFLAGS, ...pathRemaps()].join('\x1f'),
    CC_SHELL_ESCAPED_FLAGS: '1',
    CFLAGS_wasm32_unknown_unknown: `-include ${shellQuote(header)} -DQUORATE_WEAK_H=x${digest}`,
  };
}

function shellQuote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

async function buildModule(name, quick, compilers, compileModule) {
  const folder = generatedFolder(name);
  const files = [`${name}.wasm`, `${name}-glue.ts`, `${name}.ts`];
  const uses = USES[name];
  if (uses) files.push(`${name}-base.ts`);
  for (const { stem, file } of uses ?? []) files.push(`${stem}.ts`, ...(file ? [file] : []));
  const scripts = ['wasm', 'glue', 'pack', 'parts', 'quick', 'reachable', 'wasm-opt', 'zopfli'].map(
    (it) => `scripts/lib/${it}.mjs`,
  );
  const recipe = ['Cargo.toml', 'Cargo.lock', 'node_modules/binaryen/package.json', ...scripts];
  const sources = [...recipe, 'tools/src', ...localDependencies(join(crates, name))];

  await buildIfStale({
    name: `${name}.wasm`,
    inputs: () => fingerprint(sources, [quick, ...compilers]),
    superseding: () => fingerprint(sources, [false, ...compilers]),
    outputs: files.map((file) => join(folder, file)),
    async build(scratch) {
      step(`Building ${name}.wasm${quick ? ', unoptimised' : ''}`);
      const binary = join(scratch, `${name}.wasm`);
      const revision = revisionOf(name);
      const compiled = join(await compileModule(name), `quorate_wasm_${name}.wasm`);
      await run(await setUpBindgen(), ['glue', compiled, name, scratch], { quiet: true });
      renameSync(join(scratch, `${name}_bg.wasm`), binary);
      const patterns = uses?.map(({ roots }) => roots);
      const needs = await (quick ? markAsQuick(binary) : optimise(binary, patterns));
      const built = {
        name,
        revision,
        binary: readFileSync(binary),
        glue: readFileSync(join(scratch, `${name}_bg.js`), 'utf8'),
      };
      writeFileSync(join(scratch, `${name}-glue.ts`), glueModule(built));
      const embed = async (stem, bytes, options) => {
        // No page downloads the issuer's.
        const packed = await pack(bytes, quick || name === 'issuer');
        writeFileSync(join(scratch, `${stem}.ts`), binaryModule(built, packed, options));
      };
      if (uses) {
        // A quick build has all its code in the base.
        const everything = () => readCode(built.binary).bodies.map(() => true);
        const parts = cut(built.binary, quick ? uses.map(everything) : needs);
        const embedUse = ({ stem, roots, file }, index) => {
          const { part, joined } = parts.uses[index];
          if (file) writeFileSync(join(scratch, file), joined);
          return embed(stem, part, { others: [], roots, file, joined });
        };
        await together([
          embed(`${name}-base`, parts.base),
          ...uses.map(embedUse),
          embed(name, parts.rest, { others: uses.map(({ stem }) => stem) }),
        ]);
      } else {
        await embed(name, built.binary);
      }
      mkdirSync(folder, { recursive: true });
      for (const file of files) renameSync(join(scratch, file), join(folder, file));
    },
  });
}

function smallCrates(name) {
  return Object.entries(SMALL_CRATES[name] ?? {}).flatMap(([level, names]) =>
    names.map((small) => `--config=profile.release.package.quorate-${small}.opt-level="${level}"`),
  );
}

/** Gives the folder that the binaries are in. */
async function compile(modules, profile, settings = []) {
  const target = join(root, 'target');
  const what = modules.flatMap((name) => ['--package', `quorate-wasm-${name}`]);
  const how = ['--locked', '--profile', profile, '--target', WASM_TARGET, '--target-dir', target];
  const options = { quiet: true, env: wasmEnvironment() };
  await run('cargo', ['build', ...what, ...how, ...settings], options);
  return join(target, WASM_TARGET, profile === 'dev' ? 'debug' : profile);
}

let optimiser;
let lastInLine = Promise.resolve();

function optimise(path, roots) {
  return (lastInLine = lastInLine.then(async () => {
    optimiser ??= new Worker(new URL('wasm-opt.mjs', import.meta.url));
    optimiser.ref();
    optimiser.postMessage({ path, roots });
    const [needs] = await once(optimiser, 'message');
    optimiser.unref();
    return needs;
  }));
}

let metadata;

/** The folders of `crate` and of the workspace crates that go into it. */
function localDependencies(crate) {
  metadata ??= output('cargo', ['metadata', '--no-deps', '--format-version', '1']);
  if (!metadata) throw new Stop('A Cargo.toml is invalid; `cargo metadata` says which.');
  const { packages } = JSON.parse(metadata);
  const folders = new Set([crate]);
  for (const folder of folders) {
    const manifest = join(folder, 'Cargo.toml');
    const { dependencies } = packages.find((entry) => entry.manifest_path === manifest);
    for (const { path, kind } of dependencies) if (path && kind !== 'dev') folders.add(path);
  }
  return [...folders];
}

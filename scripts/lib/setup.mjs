// Finds each build tool, or installs it into .tools/. Imports nothing from npm: it runs first.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { setUpCompiler } from './c-compiler.mjs';
import { output, root, run, step, Stop, together } from './process.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
const WASM_PACK_VERSION = '0.15.1';
/** One of these that is already installed serves too. */
const USABLE_WASM_PACK = /^wasm-pack 0\.1[45]\./;
const CONDA_RUST_VERSION = '1.96.0';
const RUSTUP_TIMEOUT_MS = 90_000;

const tools = join(root, '.tools');

/** Makes every tool available, and puts it into this process's environment. */
export async function setUp() {
  checkHost();
  const folders = [join(tools, 'rust/bin'), join(tools, 'bin'), process.env.PATH];
  process.env.PATH = folders.join(delimiter);
  checkRust();
  await setUpCompiler(tools);
  await together([setUpNodeModules(), setUpWasmTarget(), setUpBindingTools()]);
}

function checkHost() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Stop(`Quorate needs Node 20.19 or later, and this is ${process.versions.node}.`);
  }
  if (process.platform === 'win32') {
    throw new Stop('Quorate builds on Linux and macOS, so on Windows run this inside WSL.');
  }
}

function checkRust() {
  if (!output('cargo', ['--version'])) {
    throw new Stop('Rust is missing: install it from https://rustup.rs and run this again.');
  }
  if (!output('cc', ['--version'])) {
    throw new Stop(
      'Rust needs a linker: install build-essential on Debian or Ubuntu, or run `xcode-select --install` on macOS.',
    );
  }
}

async function setUpNodeModules() {
  const packagesOf = (path) =>
    existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
  const installed = packagesOf(join(root, 'node_modules/.package-lock.json'));
  const isComplete = Object.entries(packagesOf(join(root, 'package-lock.json')))
    .filter(([path, { optional }]) => path.includes('node_modules/') && !optional)
    .every(([path, { version }]) => path in installed && installed[path].version === version);
  if (isComplete) return;
  step('Installing npm packages');
  await run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { quiet: true });
}

function hasWasmTarget() {
  const folder = output('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  return folder !== undefined && existsSync(folder);
}

async function setUpWasmTarget() {
  if (hasWasmTarget()) return;
  if (output('rustup', ['--version'])) {
    step(`Adding Rust's wasm32 target with rustup (up to ${RUSTUP_TIMEOUT_MS / 1000} s)`);
    const options = { quiet: true, timeout: RUSTUP_TIMEOUT_MS };
    await run('rustup', ['target', 'add', WASM_TARGET], options).catch(() => undefined);
    if (hasWasmTarget()) return;
  }
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => output(name, ['--version']));
  if (!conda) {
    throw new Stop(
      `Rust's wasm32 target is missing: run \`rustup target add ${WASM_TARGET}\`, or install micromamba so that it can come from conda-forge.`,
    );
  }
  step(`Installing Rust ${CONDA_RUST_VERSION} with its wasm32 target from conda-forge`);
  const packages = ['rust', `rust-std-${WASM_TARGET}`].map(
    (name) => `${name}=${CONDA_RUST_VERSION}`,
  );
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const prefix = ['--prefix', join(tools, 'rust')];
  await run(conda, ['create', '--yes', ...prefix, ...channel, ...packages], { quiet: true });
}

async function setUpBindingTools() {
  const manifest = readFileSync(join(root, 'Cargo.toml'), 'utf8');
  const [, bindgenVersion] = /^wasm-bindgen = "=(.+)"/m.exec(manifest);
  const scratch = join(tools, 'scratch');
  // Another Rust may be on its way into .tools, and must not take over in mid-build.
  const isSettled = existsSync(join(tools, 'rust/bin/cargo'));
  const PATH = isSettled
    ? process.env.PATH
    : process.env.PATH.split(delimiter)
        .filter((folder) => folder !== join(tools, 'rust/bin'))
        .join(delimiter);
  await cargoInstall('wasm-bindgen-cli', 'wasm-bindgen', bindgenVersion, scratch, PATH);
  if (!USABLE_WASM_PACK.test(output('wasm-pack', ['--version']) ?? ''))
    await cargoInstall('wasm-pack', 'wasm-pack', WASM_PACK_VERSION, scratch, PATH);
  rmSync(scratch, { recursive: true, force: true });
}

async function cargoInstall(crate, command, version, scratch, PATH) {
  if (output(command, ['--version'])?.split(' ')[1] === version) return;
  step(`Compiling ${command} ${version} (a minute or two, once)`);
  const what = [crate, '--version', version, '--bin', command];
  const where = ['--root', tools, '--target-dir', scratch, '--force'];
  // Optimising these tools would take minutes and save seconds.
  const env = { ...process.env, PATH, CARGO_PROFILE_DEV_DEBUG: 'false' };
  await run('cargo', ['install', '--debug', ...what, ...where], { quiet: true, env });
}

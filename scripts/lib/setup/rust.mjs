// @ts-check
// Checks the user's Rust, and gives it the wasm32 target or puts a Rust that has it in its place.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { output, root, run, step, Stop } from '../process.mjs';
import { installOnce, isInstalled, tools } from './install.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
const CONDA_RUST = '1.96.0';
const RUSTUP_TIMEOUT_MS = 90_000;

const condaFolder = join(tools, 'rust');

/** The oldest Rust that builds this project, as `1.x`. */
export function oldestRust() {
  const manifest = readFileSync(join(root, 'Cargo.toml'), 'utf8');
  return String(/^rust-version = "(.+)"/m.exec(manifest)?.[1]);
}

/**
 * @param {string} version
 * @param {string} other
 */
export function isOlder(version, other) {
  return version.localeCompare(other, 'en', { numeric: true }) < 0;
}

export function checkRust() {
  if (isInstalled(condaFolder, CONDA_RUST)) useCondaRust();
  const version = output('rustc', ['--version'])?.split(' ')[1];
  if (!version || !output('cargo', ['--version'])) {
    throw new Stop(
      output('rustup', ['--version'])
        ? 'rustup has no Rust in use: run `rustup default stable`, and then this again.'
        : 'Rust is missing: install it from https://rustup.rs and run this again.',
    );
  }
  if (isOlder(version, oldestRust())) {
    throw new Stop(
      `Quorate needs Rust ${oldestRust()} or later, and this is ${version}: run \`rustup update stable && rustup default stable\`, or install Rust from https://rustup.rs.`,
    );
  }
  if (!output('cc', ['--version'])) {
    throw new Stop(
      'Rust needs a linker: install build-essential on Debian or Ubuntu, or run `xcode-select --install` on macOS.',
    );
  }
}

export async function setUpWasmTarget() {
  if (hasWasmTarget()) return;
  if (output('rustup', ['--version'])) {
    step(`Adding Rust's wasm32 target with rustup (up to ${RUSTUP_TIMEOUT_MS / 1000} s)`);
    const options = { quiet: true, timeout: RUSTUP_TIMEOUT_MS };
    await run('rustup', ['target', 'add', WASM_TARGET], options).catch(() => undefined);
    if (hasWasmTarget()) return;
  }
  await installOnce(condaFolder, CONDA_RUST, installCondaRust);
  useCondaRust();
}

function hasWasmTarget() {
  const folder = output('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  if (folder === undefined || !existsSync(folder)) return false;
  return readdirSync(folder).some((name) => name.startsWith('libstd-'));
}

async function installCondaRust() {
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => output(name, ['--version']));
  if (!conda) {
    throw new Stop(
      `Rust's wasm32 target is missing: run \`rustup target add ${WASM_TARGET}\`, or install micromamba so that it can come from conda-forge.`,
    );
  }
  step(`Installing Rust ${CONDA_RUST} with its wasm32 target from conda-forge`);
  const host = output('rustc', ['--print', 'host-tuple']);
  // The first build of each, without the C toolchain that it asks for: the user's linker serves.
  const packages = ['rust', `rust-std-${host}`, `rust-std-${WASM_TARGET}`].map(
    (name) => `${name}=${CONDA_RUST}=*_0`,
  );
  const how = ['--yes', '--no-deps', '--override-channels', '--channel', 'conda-forge'];
  await run(conda, ['create', ...how, '--prefix', condaFolder, ...packages], { quiet: true });
}

function useCondaRust() {
  process.env.PATH = [join(condaFolder, 'bin'), process.env.PATH].join(delimiter);
}

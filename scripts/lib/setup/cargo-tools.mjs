// @ts-check
// Compiles the tools that are Rust programs, each with the versions in a lock file.

import { join } from 'node:path';

import { fingerprint } from '../cache.mjs';
import { root, run, step } from '../process.mjs';
import { installOnce, tools } from './install.mjs';

const CARGO_FUZZ_VERSION = '0.13.2';

/** Gives the path of our wasm-bindgen, whose source is in tools/. */
export function setUpBindgen() {
  const pin = fingerprint(['tools/Cargo.toml', 'tools/Cargo.lock', 'tools/src']);
  return cargoInstall('quorate-bindgen', pin, ['--path', 'tools']);
}

/** Gives the path of cargo-fuzz, built with the lock file that it was published with. */
export function setUpCargoFuzz() {
  return cargoInstall('cargo-fuzz', CARGO_FUZZ_VERSION, [`cargo-fuzz@${CARGO_FUZZ_VERSION}`]);
}

/**
 * @param {string} command
 * @param {string} pin
 * @param {string[]} source
 */
async function cargoInstall(command, pin, source) {
  const folder = join(tools, command);
  await installOnce(folder, pin, async () => {
    step(`Compiling ${command} (once)`);
    // There an interrupted build goes on from where it was, and clippy finds the macros compiled.
    const where = ['--root', folder, '--target-dir', join(root, 'target')];
    await run('cargo', ['install', '--locked', '--debug', ...source, ...where], { quiet: true });
  });
  return join(folder, 'bin', command);
}

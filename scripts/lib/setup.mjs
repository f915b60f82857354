// Finds each build tool, or installs it into .tools/. Imports nothing from npm: it runs first.

import { parseArgs } from 'node:util';

import { main, Stop, together } from './process.mjs';
import { setUpCompiler } from './setup/c-compiler.mjs';
import { setUpBindgen } from './setup/cargo-tools.mjs';
import { setUpNodeModules } from './setup/node-modules.mjs';
import { checkRust, setUpWasmTarget } from './setup/rust.mjs';

/** Runs a script's body once the tools are ready. With `options`, it gets the parsed arguments. */
export function script(body, options) {
  return main(async () => {
    const parsed = options && parseArgs({ options, allowPositionals: true });
    await setUp();
    await body(parsed);
  });
}

/** Makes every tool available, and puts it into this process's environment. */
export async function setUp() {
  checkHost();
  checkRust();
  await together([setUpBindgen(), setUpNodeModules(), setUpWasmTarget(), setUpCompiler()]);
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

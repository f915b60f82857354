// Builds the root package when npm is about to pack this folder: for a git dependency, or for
// `npm pack`. npm also runs `prepare` after each `npm ci` and `npm install` here, which build nothing.

import { existsSync, realpathSync } from 'node:fs';

import { buildEverything } from './lib/packages.mjs';
import { root } from './lib/process.mjs';
import { script } from './lib/setup.mjs';
import { buildRootPackage } from './pack/root-package.mjs';

// Only when it packs does npm put the folder's path here.
const packed = process.env.npm_package_resolved;
// The set-up may run `npm ci`, whose own `prepare` would inherit it.
delete process.env.npm_package_resolved;

if (packed && existsSync(packed) && realpathSync(packed) === root) {
  await script(async () => {
    await buildEverything();
    await buildRootPackage();
  });
}

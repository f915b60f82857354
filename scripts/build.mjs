// node scripts/build.mjs [MODULE...]   builds the WebAssembly of those modules, or of all
// node scripts/build.mjs --addons    also builds the native addons
// node scripts/build.mjs --packages  also builds those, the npm packages and the apps, and checks types

import { buildAddons } from './lib/addons.mjs';
import { buildModules } from './lib/wasm.mjs';
import { buildEverything } from './lib/packages.mjs';
import { runTsc, step } from './lib/process.mjs';
import { script } from './lib/setup.mjs';
import { buildRootPackage } from './pack/root-package.mjs';

const OPTIONS = { addons: { type: 'boolean' }, packages: { type: 'boolean' } };

await script(async ({ values, positionals }) => {
  if (values.packages && positionals.length === 0) {
    await buildEverything();
    step('Checking types');
    await runTsc([]);
    // `npx quorate` in a clone runs the root package's command.
    await buildRootPackage();
  } else {
    await buildModules({ names: positionals });
  }
  if (values.addons) await buildAddons();
}, OPTIONS);

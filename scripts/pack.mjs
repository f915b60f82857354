// npm run pack              writes a tarball of each package to release/
// npm run pack -- --update  first brings the root package.json in step with the packages'

import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';

import { buildEverything } from './lib/packages.mjs';
import { root } from './lib/process.mjs';
import { script } from './lib/setup.mjs';
import { checkRootManifest, updateRootManifest } from './pack/root-manifest.mjs';
import { writeTarballs } from './pack/tarballs.mjs';

const OPTIONS = { update: { type: 'boolean' } };

await script(async ({ values }) => {
  await (values.update ? updateRootManifest() : checkRootManifest());
  await buildEverything();
  const release = join(root, 'release');
  // So that `release/*.tgz` names one version.
  rmSync(release, { recursive: true, force: true });
  for (const tarball of await writeTarballs(release)) console.log(relative(root, tarball));
}, OPTIONS);

// npm run pack              writes a tarball of each package to release/
// npm run pack -- --update  first brings the root package.json in step with the packages'

import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';

import { buildPackages } from './lib/packages.mjs';
import { main, root } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';
import { checkRootManifest, updateRootManifest } from './pack/root-manifest.mjs';
import { writeTarballs } from './pack/tarballs.mjs';

await main(async () => {
  const { values } = parseArgs({ options: { update: { type: 'boolean' } } });
  await setUp();
  await (values.update ? updateRootManifest() : checkRootManifest());
  await buildPackages();
  const release = join(root, 'release');
  // So that `release/*.tgz` names one version.
  rmSync(release, { recursive: true, force: true });
  for (const tarball of await writeTarballs(release)) console.log(relative(root, tarball));
});

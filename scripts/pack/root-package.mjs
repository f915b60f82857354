// Joins the built packages into dist/, the contents of the root package `quorate`. There they
// import the SDK by path, so there is one copy of it and no name for npm to look up.

import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';

import { buildIfStale, fingerprint } from '../lib/cache.mjs';
import { root, step } from '../lib/process.mjs';
import { entriesOf, PACKAGES, SDK, workspace, writeManifest } from './manifest.mjs';
import { relink } from './relink.mjs';
import { stage } from './stage.mjs';

export function buildRootPackage() {
  const dist = join(root, 'dist');
  const built = PACKAGES.flatMap((name) => [workspace(name), join(workspace(name), 'dist')]);
  return buildIfStale({
    name: 'root',
    inputs: () => fingerprint(['scripts/pack', 'packages/issuer/wallet/dist', ...built]),
    outputs: [dist],
    async build(scratch) {
      step('Building quorate');
      const fresh = join(scratch, 'new');
      const sdkEntries = Object.entries(entriesOf(await stage('sdk', join(fresh, 'sdk')))).map(
        ([subpath, file]) => [SDK + subpath.slice(1), join(fresh, 'sdk', file)],
      );
      for (const name of PACKAGES.filter((each) => each !== 'sdk')) {
        const folder = join(fresh, name);
        const { version, type, sideEffects } = await stage(name, folder);
        await relink(folder, /^(bin|dist)\/.*\.(js|d\.ts)$/, Object.fromEntries(sdkEntries));
        // The commands read their version here.
        writeManifest(folder, { version, type, sideEffects });
      }
      if (existsSync(dist)) renameSync(dist, join(scratch, 'old'));
      renameSync(fresh, dist);
    },
  });
}

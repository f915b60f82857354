// The fields of the root package.json that follow from the packages'. They must be committed,
// since npm reads a git dependency's manifest before it builds anything.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

import { root, run, Stop } from '../lib/process.mjs';
import {
  entryFields,
  importsOf,
  omit,
  PACKAGES,
  publicEntriesOf,
  readManifest,
  SDK,
  workspace,
  writeManifest,
} from './manifest.mjs';

/** Where a file of the package `name` lies in the root package. */
export const inRoot = (name, file) => `./${posix.join('dist', name, file)}`;

function derivedFields() {
  const [entries, bin, dependencies] = [{}, {}, {}];
  for (const name of PACKAGES) {
    const manifest = readManifest(workspace(name));
    const prefix = name === 'sdk' ? '.' : `./${name}`;
    for (const [subpath, file] of Object.entries(publicEntriesOf(manifest))) {
      entries[prefix + subpath.slice(1)] = inRoot(name, file);
    }
    for (const [command, file] of Object.entries(manifest.bin ?? {})) {
      bin[command] = inRoot(name, file).slice(2);
    }
    for (const [dependency, range] of Object.entries(omit(manifest.dependencies, SDK))) {
      if ((dependencies[dependency] ??= range) !== range) {
        throw new Stop(`The packages ask for different versions of ${dependency}. Choose one.`);
      }
    }
  }
  const sdk = readManifest(workspace('sdk'));
  const inSdk = (file) => inRoot('sdk', file);
  return {
    version: sdk.version,
    bin,
    ...entryFields(entries, {
      './*.wasm': inSdk(sdk.exports['./*.wasm']),
      './package.json': './package.json',
    }),
    imports: importsOf(sdk, inSdk),
    dependencies: Object.fromEntries(Object.entries(dependencies).sort()),
  };
}

export function checkRootManifest() {
  const manifest = readManifest(root);
  const stale = Object.entries(derivedFields())
    .filter(([field, value]) => !isDeepStrictEqual(manifest[field], value))
    .map(([field]) => field);
  if (stale.length === 0) return;
  throw new Stop(
    `package.json is behind the packages in ${stale.join(', ')}. Run \`npm run pack -- --update\`.`,
  );
}

export async function updateRootManifest() {
  const [manifest, fields] = [readManifest(root), derivedFields()];
  const devDependencies = omit(manifest.devDependencies, ...Object.keys(fields.dependencies));
  writeManifest(root, { ...omit(manifest, 'devDependencies'), ...fields, devDependencies });
  await run('npm', ['install', '--package-lock-only'], { quiet: true });
}

// Turns a workspace's package.json, which also serves the tests, into the one that users get.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../lib/process.mjs';

export const PACKAGES = ['sdk', 'issuer', 'swap'];
export const SDK = '@quorate/sdk';

export const workspace = (name) => join(root, 'packages', name);

export const readManifest = (folder) =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

export const writeManifest = (folder, manifest) =>
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const omit = (object, ...keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/** From each subpath that is a module to its compiled file. */
export function entriesOf({ exports }) {
  const modules = Object.entries(exports).filter(([, target]) => typeof target === 'object');
  return Object.fromEntries(modules.map(([subpath, target]) => [subpath, target.default]));
}

/** The entries that users may import. */
export const publicEntriesOf = (manifest) =>
  Object.fromEntries(
    Object.entries(entriesOf(manifest)).filter(([subpath]) => !subpath.startsWith('./internal/')),
  );

const commonJs = (file) => file.replace(/\.js$/, '.cjs');

/** `imports` without the condition that leads to the sources, and with one for CommonJS. */
export function importsOf({ imports }, locate = (file) => file) {
  const either = (file) => ({ require: commonJs(locate(file)), default: locate(file) });
  // Under jsdom Jest can set both `browser` and `node`. `ws` then refuses to work, and streams are missing.
  const conditions = ({ node, default: other }, name) => ({
    ...(name !== '#inflate' && { browser: either(other) }),
    node: either(node),
    ...either(other),
  });
  return imports && mapValues(imports, conditions);
}

/** The fields that lead to `entries`. TypeScript finds each file's declarations beside it. */
export function entryFields(entries, others) {
  const declarations = (file) => file.replace(/\.js$/, '.d.ts');
  const subpaths = Object.entries(omit(entries, '.'));
  return {
    exports: {
      // Node and bundlers take the ES module even for `require`, so that a program has one instance.
      ...mapValues(entries, (file) => ({
        'module-sync': file,
        module: file,
        require: commonJs(file),
        default: file,
      })),
      ...others,
    },
    // For `"module": "commonjs"`, with which TypeScript 5 does not read `exports`.
    types: declarations(entries['.']),
    ...(subpaths.length > 0 && {
      typesVersions: {
        '*': Object.fromEntries(
          subpaths.map(([subpath, file]) => [subpath.slice(2), [declarations(file)]]),
        ),
      },
    }),
  };
}

export function releasedManifest(manifest) {
  const entries = entriesOf(manifest);
  return {
    ...omit(manifest, 'private', 'files'),
    ...entryFields(entries, omit(manifest.exports, ...Object.keys(entries))),
    imports: importsOf(manifest),
    // A stranger could own this name on a registry, and npm looks up even an optional peer there.
    // npm ignores a peer that is named only below, while stricter managers allow its import.
    dependencies: omit(manifest.dependencies, SDK),
    ...(SDK in manifest.dependencies && { peerDependenciesMeta: { [SDK]: { optional: true } } }),
  };
}

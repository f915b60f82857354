// Lays out a built package's files as users get them.

import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';

import { root } from '../lib/process.mjs';
import { refuseQuickBuild } from '../lib/quick.mjs';
import {
  entriesOf,
  mapValues,
  omit,
  publicEntriesOf,
  readManifest,
  workspace,
} from './manifest.mjs';
import { relink } from './relink.mjs';

/** ES modules that a build of the SDK holds a copy of. */
const COPIED = [
  '@exodus/bytes',
  '@scure/base',
  'canonicalize',
  'cborg',
  'jose',
  'oauth4webapi',
  'openid-client',
  'p-limit',
  'uqr',
  'yocto-queue',
];
const NOT_FOR_PAGES = ['./node', './postgres', './site/server', './site/express'];

/** Copies the package `name` to `folder`, and gives its workspace's manifest. */
export async function stage(name, folder) {
  const manifest = readManifest(workspace(name));
  for (const part of manifest.files) {
    cpSync(join(workspace(name), part), join(folder, part), { recursive: true });
  }
  refuseQuickBuild(folder);
  for (const file of Object.values(entriesOf(manifest))) writeCommonJs(join(folder, file));
  if (name === 'sdk') {
    for (const copied of COPIED) {
      const source = join(root, 'node_modules', copied);
      const licence = readdirSync(source).find((file) => /^license/i.test(file));
      cpSync(join(source, licence), join(folder, 'licenses', `${copied}.txt`));
    }
    await bundleCommonJs(folder, manifest);
    const outsideNode = mapValues(manifest.imports, (target) => join(folder, target.default));
    // Not every setting of TypeScript reads `imports`, and both sides of each have the same types.
    await relink(folder, /\.d\.ts$/, outsideNode);
    await writeBrowserFolder(
      folder,
      omit(publicEntriesOf(manifest), ...NOT_FOR_PAGES),
      outsideNode,
    );
  }
  return manifest;
}

/** Node can require an ES module, so `require` and `import` share one instance and its types. */
function writeCommonJs(file) {
  const [stem, specifier] = [file.replace(/\.js$/, ''), `./${basename(file)}`];
  writeFileSync(`${stem}.cjs`, `module.exports = require('${specifier}');\n`);
  writeFileSync(`${stem}.d.cts`, `export * from '${specifier}';\n`);
}

/** Replaces the stubs above for loaders that cannot require an ES module, such as Jest's. Node never gets here. */
async function bundleCommonJs(folder, manifest) {
  const files = [
    ...Object.values(entriesOf(manifest)),
    ...Object.values(manifest.imports).flatMap((target) => [target.node, target.default]),
  ];
  await bundle(folder, files, {
    platform: 'node',
    external: (id) =>
      !id.startsWith('.') && !isAbsolute(id) && !COPIED.some((name) => id.startsWith(name)),
    output: {
      dir: join(folder, 'dist'),
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: 'chunks/[name].cjs',
    },
  });
}

async function bundle(folder, files, options) {
  const { build } = await import('rolldown');
  const inputs = files.map((file) => [file.replace(/^\.\/dist\/|\.js$/g, ''), join(folder, file)]);
  // The folder may lie outside the checkout.
  const resolve = { modules: [join(root, 'node_modules')] };
  await build({ input: Object.fromEntries(inputs), cwd: folder, resolve, ...options });
}

/** Modules that import only each other, since workers and extensions can have no import map. */
async function writeBrowserFolder(folder, entries, alias) {
  await bundle(folder, Object.values(entries), {
    platform: 'browser',
    plugins: [{ name: 'outside-node', resolveId: (specifier) => alias[specifier] }],
    output: {
      dir: join(folder, 'browser'),
      chunkFileNames: 'chunks/[name]-[hash].js',
      minify: true,
      keepNames: true,
    },
  });
}

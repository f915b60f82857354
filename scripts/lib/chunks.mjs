// Joins a package's modules into a few readable files. Node takes about a millisecond to load each
// file, which would otherwise be most of the time until the first result.

import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

import { build } from 'rolldown';

/** What nearly every entry needs, and what all that use each part of credentials.wasm do. */
const GROUPS = [
  // A worker needs the glue without the binary.
  {
    debugName: 'glue',
    name: (id) => /generated\/(\w+-glue)\.ts$/.exec(id)?.[1] ?? null,
    priority: 5,
  },
  { name: 'errors', test: /src\/runtime\/errors\.ts$/, priority: 4 },
  {
    name: 'core',
    test: /rolldown.runtime|src\/(runtime\/(bytes|wire|module)|generated\/(types|codecs))\.ts$/,
    priority: 3,
  },
  { name: 'base', test: /src\/(wasm\/base|generated\/credentials-base)\.ts$/, priority: 2 },
  {
    name: 'bbs',
    test: /src\/(signatures\/\w+|wasm\/bbs|generated\/credentials-bbs)\.ts$/,
    priority: 1,
  },
  {
    name: 'checks',
    test: /src\/(wasm\/verifier|generated\/credentials-verifier)\.ts$/,
    priority: 1,
  },
  { name: 'credentials', test: /src\/wasm\/credentials\.ts$/ },
];

/** Each entry keeps its path. Other modules share a chunk only if the same entries need them. */
export async function writeChunks(folder, dir) {
  const { exports, imports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const entries = JSON.stringify([exports, imports]).matchAll(/"\.\/src\/([^"]+)\.ts"/g);
  await build({
    input: Object.fromEntries(
      [...entries].map(([, name]) => [name, join(folder, 'src', `${name}.ts`)]),
    ),
    cwd: folder,
    platform: 'neutral',
    // That library's form for Node loads a table for every encoding. This one uses the host's decoder.
    external: (id) => !/^(\.|@exodus\/bytes)/.test(id) && !isAbsolute(id),
    resolve: { conditionNames: ['browser', 'default'] },
    transform: { target: 'es2022' },
    output: {
      dir,
      chunkFileNames: 'chunks/[name].js',
      minifyInternalExports: false,
      codeSplitting: { groups: GROUPS },
    },
  });
}

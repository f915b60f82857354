// The forgeable scheme must not be reached by accident.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import * as research from '@quorate/sdk/research/ntru';
import ts from 'typescript';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const read = (path) => readFileSync(join(root, path), 'utf8');
const NOT_SOURCE = ['node_modules', 'dist', 'generated', 'test', 'target'];

function sources(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.includes(name))
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? sources(path) : [path];
    });
}

test('the subpath has no operation outside the acknowledgement', () => {
  expect(Object.keys(research).sort()).toEqual(['QuorateError', 'forgeableNtru']);
});

test.each([
  undefined,
  null,
  true,
  {},
  { iUnderstandThatThisIsForgeable: false },
  { iUnderstandThatThisIsForgeable: 'true' },
  { iUnderstandThatThisIsForgeable: 1 },
])('%j is no acknowledgement', (given) => {
  const message = expect.stringContaining('@quorate/sdk/falcon');
  expect(() => research.forgeableNtru(given)).toThrow(
    expect.objectContaining({ name: 'QuorateError', code: 'invalid-argument', message }),
  );
});

test('only its own bindings depend on the crate', () => {
  const manifests = sources('crates').filter((path) => path.endsWith('/Cargo.toml'));
  expect(manifests.filter((path) => /quorate-(wasm-)?ntru|\/ntru"/.test(read(path)))).toEqual([
    'crates/ntru/Cargo.toml',
    'crates/wasm/ntru/Cargo.toml',
  ]);
});

test('only its own modules import it', () => {
  const importsIt = (path) =>
    ts
      .preProcessFile(read(path), true, true)
      .importedFiles.some(({ fileName }) => /ntru|research/.test(fileName));
  const modules = ['packages', 'apps'].flatMap(sources).filter((path) => /\.m?[jt]s$/.test(path));
  expect(modules.filter(importsIt).sort()).toEqual([
    'packages/sdk/src/research/ntru.ts',
    'packages/sdk/src/research/ntru/operations.ts',
    'packages/sdk/src/wasm/ntru.ts',
  ]);
});

test('only one entry of the package leads to it', () => {
  const entries = Object.entries(JSON.parse(read('packages/sdk/package.json')).exports);
  const leading = entries.filter(([, target]) => /ntru|research/.test(JSON.stringify(target)));
  expect(leading.map(([name]) => name)).toEqual(['./research/ntru']);
});

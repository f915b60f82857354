import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { ERROR_CODES } from '../packages/sdk/src/generated/types.js';
import { apiFiles, PAGES } from '../scripts/lib/api/files.mjs';

const root = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test('the report of the public API and the reference are current', async () => {
  const files = await apiFiles();
  for (const [path, text] of files)
    expect(read(path), `${path}: if the change is meant, run "npm run api"`).toBe(text);
  const pages = readdirSync(join(root, PAGES)).map((name) => `${PAGES}/${name}`);
  expect(pages.filter((path) => !files.has(path))).toEqual([]);
});

test('the page of errors lists exactly the codes that there are', () => {
  expect(matches(read('docs/errors.md'), /^\| `([a-z-]+)` +\|/gm).sort()).toEqual(
    ERROR_CODES.toSorted(),
  );
});

test('the page of formats links to every fixture', () => {
  const fixtures = readdirSync(join(root, 'packages')).flatMap((name) =>
    readdirSync(join(root, 'packages', name, 'test/fixtures'))
      .filter((file) => /-v\d/.test(file))
      .map((file) => `../packages/${name}/test/fixtures/${file}`),
  );
  expect(fixtures).not.toEqual([]);
  const links = matches(read('docs/formats.md'), /\]\(([^)]+)\)/g);
  expect(fixtures.filter((path) => !links.includes(path))).toEqual([]);
});

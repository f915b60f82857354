// Weighs apps that are bundled from the SDK's tarball against the figures that the docs state.

import { readFileSync } from 'node:fs';

import { expect, test } from 'vitest';

import { downloadSize } from '../../bench/support/download-size.mjs';
import { folders } from './support/folders.js';

/** Room for another version of the compiler. */
const SLACK = 0.015;

const read = (page) => readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');

/** The first figure in a row of the table. */
function stated(row) {
  const cells = read('docs/performance.md')
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .find(([, name]) => name === row);
  return Number(cells?.[2]);
}

const WALLET = '`Wallet`, `Committee` and `Verifier`';

test.each([
  [WALLET, '@quorate/sdk', undefined],
  ['`Wallet` and `Committee`', '@quorate/sdk', ['Wallet', 'Committee', 'indexedDbStore']],
  ['`Verifier` alone', '@quorate/sdk', ['Verifier']],
  ['`@quorate/sdk/bbs` alone', '@quorate/sdk/bbs', undefined],
  ['Adaptor signatures, on both curves', '@quorate/sdk/adaptor', undefined],
])('%s weighs what the docs say', async (row, module, names) => {
  const kB = (await downloadSize(folders.apps, module, names)) / 1000;
  expect(Math.abs(kB / stated(row) - 1), `It weighs ${kB} kB`).toBeLessThan(SLACK);
});

test("the README repeats the wallet's figure", () => {
  expect(read('README.md')).toContain(`download of ${stated(WALLET)} kB`);
});

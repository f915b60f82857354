// Runs the manual's examples as a reader does: each saved as a file beside the installed tarballs.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, onTestFinished, test } from 'vitest';

import { startAnvil } from '../../scripts/lib/anvil.mjs';
import { examples, matches, read } from '../support/manual.js';
import { run } from './support/commands.js';
import { folders } from './support/folders.js';

const ANVIL = /^npx anvil --port (\d+) --chain-id (\d+) --block-time (\d+)/gm;

/** Starts the chains of the manual's commands that an example uses, but on free ports. */
async function withChains(code: string) {
  for (const [, port, chainId, blockTime] of read('docs/swaps.md').matchAll(ANVIL)) {
    const url = `http://127.0.0.1:${port}`;
    if (!code.includes(url)) continue;
    const chain = await startAnvil({ chainId: Number(chainId), blockTime: Number(blockTime) });
    onTestFinished(chain.close);
    code = code.replaceAll(url, chain.url);
  }
  return code;
}

test.each(examples('ts'))('$name runs and prints what it says', async ({ name, code }) => {
  // Nothing is transpiled, since the manual says that each example is also plain JavaScript.
  writeFileSync(join(folders.tarballs, `${name}.mjs`), await withChains(code));
  const printed = await run(folders.tarballs, ['node', `${name}.mjs`]);
  const promised = matches(code, /^\s*console\.log\(.*\); \/\/ (.*)$/gm);
  expect(printed.split('\n').filter((line) => promised.includes(line))).toEqual(promised);
});

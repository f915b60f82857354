// Compiles the tokens of TestTokens.sol when they are first needed.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { buildIfStale, fingerprint, scratchOf } from './cache.mjs';
import { root } from './process.mjs';
import { compile } from './solc.mjs';

const SOURCE = join(root, 'scripts/lib/TestTokens.sol');
const RECIPE = [
  'node_modules/solc/package.json',
  'node_modules/@openzeppelin/contracts/package.json',
  'scripts/lib/test-tokens.mjs',
];
const OUTPUT = join(scratchOf('test-tokens'), 'tokens.json');
const SETTINGS = { outputSelection: { main: { '*': ['abi', 'evm.bytecode.object'] } } };

/** Gives each token's `abi` and `bytecode`, by name. */
export async function testTokens() {
  await buildIfStale({
    name: 'test-tokens',
    inputs: () => fingerprint([...RECIPE, SOURCE]),
    outputs: [OUTPUT],
    async build() {
      const tokens = Object.entries(await compile(SOURCE, SETTINGS))
        .filter(([name]) => name !== 'ast')
        .map(([name, { abi, evm }]) => [name, { abi, bytecode: `0x${evm.bytecode.object}` }]);
      writeFileSync(OUTPUT, JSON.stringify(Object.fromEntries(tokens)));
    },
  });
  return JSON.parse(readFileSync(OUTPUT, 'utf8'));
}

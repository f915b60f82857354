// Compiles the escrow contracts and the probes into a module of the swap package.

import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { buildIfStale, fingerprint } from './cache.mjs';
import { root, step } from './process.mjs';
import { compile } from './solc.mjs';

const SOURCES = ['Escrow', 'EscrowV2', 'Probes'].map((name) =>
  join(root, `packages/swap/contracts/${name}.sol`),
);
const MODULE = join(root, 'packages/swap/src/generated/escrow.ts');
const RECIPE = ['node_modules/solc/package.json', 'scripts/lib/contracts.mjs'];

const SETTINGS = {
  // Not every chain has the later opcodes, such as PUSH0.
  evmVersion: 'paris',
  optimizer: { enabled: true, runs: 1 },
  // Both parties must have the same bytes, so comments and file names are kept out of them.
  metadata: { appendCBOR: false },
  outputSelection: {
    '*': { '': ['ast'], '*': ['abi', 'evm.bytecode.object', 'evm.deployedBytecode'] },
  },
};

export function buildContracts() {
  return buildIfStale({
    name: 'contracts',
    inputs: () => fingerprint([...RECIPE, ...SOURCES]),
    outputs: [MODULE],
    async build(scratch) {
      step('Compiling the escrow contracts');
      const fresh = join(scratch, 'escrow.ts');
      // Apart, so that no change to one file can move a byte of an escrow in another.
      writeFileSync(
        fresh,
        moduleOf(await Promise.all(SOURCES.map((file) => compile(file, SETTINGS)))),
      );
      mkdirSync(dirname(MODULE), { recursive: true });
      renameSync(fresh, MODULE);
    },
  });
}

function moduleOf([first, second, { Rehearsal, Survey, TokenTrial, Height }]) {
  const constants = {
    ESCROW: escrowOf(first, 'Escrow'),
    COIN_ESCROW: escrowOf(second, 'CoinEscrow'),
    TOKEN_ESCROW: escrowOf(second, 'TokenEscrow'),
    LAUNCHER: deploymentOf(first.Launcher),
    REHEARSAL: deploymentOf(Rehearsal),
    SURVEY: deploymentOf(Survey),
    TOKEN_TRIAL: deploymentOf(TokenTrial),
    HEIGHT: deploymentOf(Height),
  };
  return Object.entries(constants)
    .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)} as const;\n`)
    .join('');
}

function deploymentOf({ abi, evm }) {
  return { abi, bytecode: `0x${evm.bytecode.object}` };
}

/** With its deployed code, and where in that each immutable stands. */
function escrowOf({ ast, ...contracts }, name) {
  const { object, immutableReferences } = contracts[name].evm.deployedBytecode;
  const offsets = ast.nodes
    .flatMap(({ nodes = [] }) => nodes)
    .filter(({ id }) => id in immutableReferences)
    .map(({ id, name }) => [name, immutableReferences[id].map(({ start }) => start)]);
  return {
    ...deploymentOf(contracts[name]),
    runtime: `0x${object}`,
    offsets: Object.fromEntries(offsets),
  };
}

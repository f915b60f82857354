import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root, Stop } from './process.mjs';

/** Gives a file's contracts by name, and its `ast`. Its imports come from `node_modules`. */
export async function compile(file, settings) {
  const { default: solc } = await import('solc');
  const input = {
    language: 'Solidity',
    sources: { main: { content: readFileSync(file, 'utf8') } },
    settings,
  };
  const read = (path) => ({ contents: readFileSync(join(root, 'node_modules', path), 'utf8') });
  const output = solc.compile(JSON.stringify(input), { import: read });
  const { errors = [], contracts, sources } = JSON.parse(output);
  if (errors.some(({ severity }) => severity === 'error')) {
    throw new Stop(errors.map(({ formattedMessage }) => formattedMessage).join('\n'));
  }
  return { ...contracts.main, ast: sources.main.ast };
}

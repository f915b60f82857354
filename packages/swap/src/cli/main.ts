import { flush, reportFailure } from '@quorate/sdk/internal/node';
import { CommanderError } from 'commander';

import { buildProgram } from './program.js';

/** Runs the `quorate-swap` command, and ends the process. */
export async function main(argv: readonly string[]): Promise<never> {
  // A watcher guards money, so it goes on when whatever reads its output has gone.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  let code = 0;
  try {
    await buildProgram().parseAsync(argv);
  } catch (error) {
    code = error instanceof CommanderError ? error.exitCode && 2 : reportFailure(error);
  }
  await flush();
  process.exit(code);
}

import { messageOf, note, UsageError } from '@quorate/sdk/internal/node';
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
    if (error instanceof CommanderError) {
      code = error.exitCode === 0 ? 0 : 2;
    } else {
      note(`error: ${messageOf(error)}`);
      code = error instanceof UsageError ? 2 : 1;
    }
  }
  for (const stream of [process.stdout, process.stderr])
    await new Promise((resolve) => stream.write('', resolve));
  process.exit(code);
}

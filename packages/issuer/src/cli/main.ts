import { CommanderError } from 'commander';

import { buildProgram } from './program.js';
import { messageOf, note, UsageError } from './terminal.js';

/** Runs the `quorate` command, and ends the process. */
export async function main(argv: readonly string[]): Promise<never> {
  // A reader such as `head` has seen enough.
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) =>
    process.exit(code === 'EPIPE' ? 0 : 1),
  );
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
  // A policy module may hold sockets or timers that would keep the process alive.
  process.exit(code);
}

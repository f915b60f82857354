import { messageOf, reportFailure } from '@quorate/sdk/internal/node';
import { CommanderError } from 'commander';

import { flushOutput, printableLines, watchOutput } from './io/terminal.js';
import { buildProgram } from './program.js';

/** Runs the `quorate` command, and ends the process. */
export async function main(argv: readonly string[]): Promise<never> {
  watchOutput();
  // Node would print it raw, and what a policy module throws may quote a holder.
  process.on('uncaughtException', (error: unknown) => {
    const text = (error instanceof Error && error.stack) || messageOf(error);
    process.stderr.write(`${printableLines(text)}\n`);
    process.exit(1);
  });
  let code = 0;
  try {
    await buildProgram().parseAsync(argv);
  } catch (error) {
    code = error instanceof CommanderError ? error.exitCode && 2 : reportFailure(error);
  }
  await flushOutput();
  // A policy module may hold sockets or timers that would keep the process alive.
  process.exit(code);
}

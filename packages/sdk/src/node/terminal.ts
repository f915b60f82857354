// What commands print. Results go to standard output, and everything else to standard error.

import { messageOf } from '../runtime/errors.js';

/** Milliseconds from a signal until the process ends, whatever it waits for. */
const SHUTDOWN_TIMEOUT = 25_000;

/** A mistake in the command line, as opposed to a failure of the work. */
export class UsageError extends Error {}

/** Escapes whatever could move the cursor, start a line or reorder text. It leaves JSON valid. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (found) =>
    found
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

export function say(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Prints why a command failed, and gives its exit code. */
export function reportFailure(error: unknown): number {
  note(`error: ${messageOf(error)}`);
  return error instanceof UsageError ? 2 : 1;
}

export function flush(): Promise<unknown> {
  const streams = [process.stdout, process.stderr];
  return Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
}

/** Aborts on the first SIGINT or SIGTERM. A second one, or a shutdown that hangs, ends the process. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) process.exit(1);
    setTimeout(() => process.exit(1), SHUTDOWN_TIMEOUT).unref();
    controller.abort();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

// All that commands print. Results go to standard output, and everything else to standard error.

/** A mistake in the command line, as opposed to a failure of the work. */
export class UsageError extends Error {}

/** Escapes whatever could move the cursor, start a line or reorder text. It leaves JSON valid. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (found) =>
    found
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

export function say(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function sayJson(value: unknown): void {
  say(...JSON.stringify(value, null, 2).split('\n'));
}

export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export function warn(line: string): void {
  note(`warning: ${line}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Aborts on the first SIGINT or SIGTERM. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => (controller.signal.aborted ? process.exit(1) : controller.abort());
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

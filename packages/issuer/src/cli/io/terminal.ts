// What this command prints beyond `say` and `note`, and how its output ends.

import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

import { flush, note, printable, say } from '@quorate/sdk/internal/node';

/** How long an ending process waits for the reader of its log. */
const LOG_FLUSH_TIMEOUT = 1_000;

let isLogging = false;

export function sayJson(value: unknown): void {
  say(...JSON.stringify(value, null, 2).split('\n'));
}

/** For text whose lines are ours, with users' words inside them. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

export function warn(line: string): void {
  note(`warning: ${line}`);
}

/** Ends the process when its results cannot be written. A log or a note is not worth that. */
export function watchOutput(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (!isLogging) process.exit(code === 'EPIPE' ? 0 : 1);
  });
}

/** From here on, standard output holds a log instead of results. */
export function takeOutputForLog(): Writable {
  isLogging = true;
  return process.stdout;
}

export async function flushOutput(): Promise<void> {
  await (isLogging ? Promise.race([flush(), sleep(LOG_FLUSH_TIMEOUT)]) : flush());
}

import type { LimitFunction } from 'p-limit';

import { expectOptions, wrongType } from './bytes.js';
import { QuorateError } from './errors.js';

/** What every call that waits takes. */
export interface AbortOptions {
  /** Ends the call with the code `closed`, and the signal's reason as the `cause`. */
  signal?: AbortSignal | undefined;
}

/** Checks options that may hold `signal` besides the `known`, and that it has not aborted yet. */
export function expectAbortable<T extends AbortOptions>(options: T, known: string[] = []): T {
  const { signal } = expectOptions(options, 'options', [...known, 'signal']);
  if (signal !== undefined && typeof signal?.addEventListener !== 'function')
    throw wrongType('signal', 'an AbortSignal', signal);
  throwIfAborted(signal);
  return options;
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw new QuorateError('closed', 'The call was aborted.', { cause: signal.reason });
}

/** Stops waiting for `work` when the signal aborts. The work itself goes on. */
export async function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  let wake = (): void => undefined;
  const aborted = new Promise<void>((resolve) => (wake = resolve));
  signal?.addEventListener('abort', wake);
  if (signal?.aborted) wake();
  try {
    await Promise.race([work, aborted]);
  } finally {
    signal?.removeEventListener('abort', wake);
    throwIfAborted(signal);
  }
  return work;
}

/** Runs `work` in a queue, unless `wait` throws while it waits for its place. */
export async function enqueue<T>(
  queue: LimitFunction,
  wait: (place: Promise<unknown>) => Promise<unknown>,
  work: () => Promise<T>,
): Promise<T> {
  const place = new Promise<() => void>((grant) => void queue(() => new Promise<void>(grant)));
  try {
    await wait(place);
    return await work();
  } finally {
    void place.then((leave) => leave());
  }
}

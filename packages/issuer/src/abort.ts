import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from './errors.js';

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as QuorateError);
    signal.addEventListener('abort', abort);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Runs a public call. If the caller's signal aborts, so does the work's, and the call fails with `closed`. */
export async function withCallSignal<T>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (signal !== undefined && typeof signal?.addEventListener !== 'function')
    throw invalid('signal must be an AbortSignal.');
  const call = new AbortController();
  const abort = (): void =>
    call.abort(new QuorateError('closed', 'The call was aborted.', { cause: signal?.reason }));
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  try {
    return await work(call.signal);
  } catch (error) {
    throw call.signal.aborted ? call.signal.reason : error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

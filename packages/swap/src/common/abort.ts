import type { AbortOptions } from '@quorate/sdk';
import { expectOptions, QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from './errors.js';

/** Checks the options of a call that has no others. */
export function abortOptions(options: AbortOptions = {}): AbortOptions {
  return expectOptions(options, 'options', ['signal']);
}

/**
 * Runs `work`, and rejects as soon as the signal aborts. `work` calls `proceed` before it changes
 * anything. That throws after an abort, and otherwise makes the call run to its end, so that a
 * caller never misses a change.
 */
export async function abortable<T>(
  { signal }: AbortOptions,
  work: (proceed: () => void) => Promise<T>,
): Promise<T> {
  if (signal === undefined) return work(() => undefined);
  if (typeof signal?.addEventListener !== 'function')
    throw invalid('signal must be an AbortSignal.');
  const aborted = (): QuorateError =>
    new QuorateError('closed', 'The call was aborted.', { cause: signal.reason });
  if (signal.aborted) throw aborted();
  let hasProceeded = false;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(aborted());
    const detach = (): void => signal.removeEventListener('abort', onAbort);
    signal.addEventListener('abort', onAbort, { once: true });
    const proceed = (): void => {
      if (signal.aborted && !hasProceeded) throw aborted();
      hasProceeded = true;
      detach();
    };
    (async () => work(proceed))().finally(detach).then(resolve, reject);
  });
}

import { abortable, throwIfAborted } from '@quorate/sdk/internal/runtime';

/**
 * Like `abortable`, for `work` that calls `proceed` before it changes anything. That throws after an
 * abort, and otherwise makes the call run to its end, so that a caller never misses a change.
 */
export function abortableChange<T>(
  signal: AbortSignal | undefined,
  work: (proceed: () => void) => Promise<T>,
): Promise<T> {
  let hasProceeded = false;
  const result = work(() => {
    if (!hasProceeded) throwIfAborted(signal);
    hasProceeded = true;
  });
  return abortable(result, signal).catch((error: unknown) => {
    if (hasProceeded) return result;
    throw error;
  });
}

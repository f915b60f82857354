import { abortable } from '@quorate/sdk/internal/runtime';

/** `abortable` for the node's own signals, whose reasons are the errors to report. */
export async function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return abortable(work(), signal).finally(() => signal.throwIfAborted());
}

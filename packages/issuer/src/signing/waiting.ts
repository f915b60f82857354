import type { QuorateError } from '@quorate/sdk/internal/runtime';

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}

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

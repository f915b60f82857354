/** Runs a task soon, and then again `pause` milliseconds after each run, whether or not it failed. */
export function repeat(task: () => Promise<void>, pause: number, signal: AbortSignal): void {
  const run = async (): Promise<void> => {
    await task().catch(() => undefined);
    if (!signal.aborted) timer = setTimeout(() => void run(), pause);
  };
  let timer = setTimeout(() => void run());
  signal.addEventListener('abort', () => clearTimeout(timer));
}

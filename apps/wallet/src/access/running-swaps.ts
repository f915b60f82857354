// Lets every tab know whether one of them runs a swap, which locking or erasing would stop.

/** A Web Lock, since that ends with its tab. */
const NAME = 'quorate-swap-running';

let runningHere = 0;

/** Holds until the function that it gives is called. */
export function markSwapRunning(): () => void {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  void navigator.locks.request(NAME, { mode: 'shared' }, () => released);
  runningHere++;
  return () => {
    runningHere--;
    release();
  };
}

export function isSwapRunningHere(): boolean {
  return runningHere > 0;
}

export async function isSwapRunning(): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name }) => name === NAME);
}

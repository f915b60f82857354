const LONGEST_LAG = 4_000;
const FIRST_PAUSE = 50;
const LONGEST_PAUSE = 500;

/**
 * Issuers enter an epoch moments apart. This gives the pauses, in milliseconds, after which one
 * call asks again those that were not ready, and ends when they have had long enough.
 */
export function* lagPauses(): Generator<number, undefined> {
  const end = performance.now() + LONGEST_LAG;
  for (let pause = FIRST_PAUSE; performance.now() < end; pause = Math.min(2 * pause, LONGEST_PAUSE))
    yield pause;
}

/** Whether an issuer's report is one that it may give while the epoch changes. */
export function suggestsLag(code: string): boolean {
  return code === 'invalid-committee' || code === 'unreachable';
}

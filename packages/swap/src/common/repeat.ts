import { timerAlarm } from './alarm.js';

/** Runs a task soon, and then again `pause` milliseconds after each run, whether or not it failed. */
export function repeat(
  task: () => Promise<void>,
  pause: number,
  signal: AbortSignal,
  newAlarm = timerAlarm,
): void {
  const alarm = newAlarm(async () => {
    alarm.clear();
    await task().catch(() => undefined);
    if (!signal.aborted) alarm.poll(pause);
  });
  alarm.wake(0);
  signal.addEventListener('abort', () => alarm.clear());
}

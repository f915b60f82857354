/** Runs one piece of work when it is due. Delays are in milliseconds, and the soonest counts. */
export interface Alarm {
  /** For work that is known to be waiting. */
  wake(delay: number): void;
  /** For a look at what may have changed by then. */
  poll(delay: number): void;
  /** Forgets both. It is called as the work begins, and to stop it. */
  clear(): void;
}

export type NewAlarm = (work: () => Promise<void>) => Alarm;

export const timerAlarm: NewAlarm = (work) => {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueAt = Infinity;
  const set = (delay: number): void => {
    if (performance.now() + delay >= dueAt) return;
    clearTimeout(timer);
    dueAt = performance.now() + delay;
    timer = setTimeout(() => {
      dueAt = -Infinity;
      void work();
    }, delay);
  };
  const clear = (): void => {
    clearTimeout(timer);
    dueAt = Infinity;
  };
  return { wake: set, poll: set, clear };
};

// Runs the engines of a test network with no timers: a poll is due whenever something has changed.

import type { Alarm, NewAlarm } from '../../common/alarm.js';

export class Scheduler {
  /** Each alarm that is set, with the version at which it has nothing to do. */
  readonly #alarms = new Map<() => Promise<void>, number>();
  readonly #tracked = new Set<Promise<unknown>>();
  #version = 0;
  #running: Promise<void> | undefined;

  /** `whenIdle` is called once no engine has work, and gives whether it has made more. */
  constructor(private readonly whenIdle: () => boolean) {}

  readonly newAlarm: NewAlarm = (work): Alarm => {
    let seen = -1;
    const set = (version: number): void => {
      this.#alarms.set(work, Math.min(version, this.#alarms.get(work) ?? version));
      void this.settle();
    };
    return {
      wake: () => set(-1),
      poll: () => set(seen),
      clear: () => {
        this.#alarms.delete(work);
        seen = this.#version;
      },
    };
  };

  track(work: Promise<unknown>): void {
    const done: Promise<unknown> = work
      .catch(() => undefined)
      .then(() => this.#tracked.delete(done));
    this.#tracked.add(done);
  }

  /** Has every engine look again. */
  changed(): void {
    this.#version++;
    void this.settle();
  }

  settle(): Promise<void> {
    return (this.#running ??= this.#run());
  }

  async #run(): Promise<void> {
    for (let isBusy = true; isBusy;) {
      // What an app does on hearing of a change counts as part of it.
      await nextTask();
      const work = [...this.#tracked, ...this.#due().map((each) => this.#start(each))];
      isBusy = work.length > 0 || this.whenIdle();
      if (isBusy) await Promise.allSettled(work);
    }
    this.#running = undefined;
  }

  #due(): (() => Promise<void>)[] {
    return [...this.#alarms].flatMap(([work, seen]) => (seen < this.#version ? [work] : []));
  }

  #start(work: () => Promise<void>): Promise<void> {
    this.#alarms.delete(work);
    return work();
  }
}

/** WebCrypto answers in a task of its own, like a timer, but no test framework replaces it. */
function nextTask(): Promise<unknown> {
  return crypto.subtle.digest('SHA-256', new Uint8Array());
}

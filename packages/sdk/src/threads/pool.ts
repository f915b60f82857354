// Decides where each call runs. Pool libraries need a script on disk, which a bundled server lacks.

import type { PreparedCall } from '../runtime/call.js';
import { Thread, type ThreadCode } from './thread.js';

/** Calls given to a thread at once, so that it does not idle while the main thread is busy. */
const DEPTH = 4;
/** Milliseconds in which no thread starts after one has failed. */
const PAUSE = 60_000;

/** One call, in both its forms. */
export interface Work<Result> {
  here(): Promise<Result>;
  prepare(): PreparedCall<Result>;
}

interface Job {
  /** Neither rejects. `there` gives false if the thread ended without an answer. */
  here(): Promise<void>;
  there(thread: Thread): Promise<boolean>;
}

export class Pool {
  readonly #waiting: Job[] = [];
  readonly #threads = new Set<Thread>();
  #code: ThreadCode | undefined;
  #isWorkingHere = false;
  #failedAt = -Infinity;

  constructor(
    private readonly size: number,
    private readonly loadCode: () => Promise<ThreadCode>,
  ) {}

  run<Result>(work: Work<Result>): Promise<Result> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const there = async (thread: Thread): Promise<boolean> => {
        try {
          // Only now, since each encoding holds a copy of the revocation lists.
          const { name, encoding, finish } = work.prepare();
          const answer = await thread.invoke(name, encoding);
          if (!answer) return false;
          resolve(finish(answer));
        } catch (error) {
          reject(error as Error);
        }
        return true;
      };
      this.#waiting.push({ here: () => work.here().then(resolve, reject), there });
      this.#dispatch();
    });
  }

  #dispatch(): void {
    for (let thread; this.#waiting.length > 0 && (thread = this.#leastBusy());) {
      if (thread.load >= DEPTH) break;
      void this.#send(this.#waiting.shift() as Job, thread);
    }
    if (this.#leastBusy()) this.#grow();
    else if (!this.#isWorkingHere) void this.#workHere();
  }

  /** A thread's end is no verdict, so its calls are made again here, where a trap gets its error. */
  async #send(job: Job, thread: Thread): Promise<void> {
    if (!(await job.there(thread))) await job.here();
    this.#dispatch();
  }

  #leastBusy(): Thread | undefined {
    let least: Thread | undefined;
    for (const thread of this.#threads)
      if (thread.isReady && thread.load < (least?.load ?? Infinity)) least = thread;
    return least;
  }

  /** Until a thread is ready, so that no call waits for one to start. */
  async #workHere(): Promise<void> {
    this.#isWorkingHere = true;
    while (this.#waiting.length > 0) {
      await admitRequests();
      if (this.#waiting.length > 1)
        this.#code ??= await this.loadCode().catch(() => void this.#noteFailure());
      if (this.#leastBusy()) break;
      this.#grow();
      await this.#waiting.shift()?.here();
    }
    this.#isWorkingHere = false;
    if (this.#waiting.length > 0) this.#dispatch();
  }

  /** One thread for each call in progress, once there are two. */
  #grow(): void {
    let calls = this.#waiting.length;
    for (const { load } of this.#threads) calls += load;
    if (calls < 2 || !this.#code || performance.now() - this.#failedAt < PAUSE) return;
    try {
      while (this.#threads.size < Math.min(calls, this.size)) this.#start(this.#code);
    } catch {
      // Such as under Node's permission model.
      this.#noteFailure();
    }
  }

  #start(code: ThreadCode): void {
    const thread: Thread = new Thread(code, {
      ready: () => this.#dispatch(),
      ended: (hasFailed) => {
        this.#threads.delete(thread);
        if (hasFailed) this.#noteFailure();
      },
    });
    this.#threads.add(thread);
  }

  #noteFailure(): void {
    this.#failedAt = performance.now();
  }
}

/**
 * A server that checks each proof as it arrives never sees a second one wait. Node accepts a socket
 * in one turn of its loop and reads it in the next. Fake timers leave `scheduler.yield` alone.
 */
async function admitRequests(): Promise<void> {
  const { scheduler } = process.getBuiltinModule('node:timers/promises');
  await scheduler.yield();
  await scheduler.yield();
}

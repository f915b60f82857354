import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

import { QuorateError, type ErrorCode } from '@quorate/sdk/internal/runtime';

import type { Bindings } from '../generated/issuer.js';
import { issuerModule, type WasmInstance } from '../wasm.js';

/** Runs bindings in the order in which they were called. Its handles mean nothing to another. */
export interface Thread {
  /** Calls that have not returned yet. */
  readonly load: number;
  call<Name extends keyof Bindings>(
    name: Name,
    ...args: Parameters<Bindings[Name]>
  ): Promise<ReturnType<Bindings[Name]>>;
  /** Resolves when all but the last of the calls made so far have returned. */
  nearlyIdle(): Promise<void>;
  close(): Promise<void>;
}

export type Call = [name: keyof Bindings, args: unknown[]];
export type Return =
  { value: unknown } | { code: ErrorCode; message: string; issuer?: number | undefined };

/** The compiled file, also when this one is run from its source. */
const PROGRAM = '../../dist/threads/worker.js';

/** Drops a value that is no longer needed. If the thread has ended, the value went with it. */
export function release(thread: Thread, handle: number): void {
  thread.call('release', handle).catch(() => undefined);
}

/** Does the work of a worker on the thread that calls it. */
export function inlineThread(instance: WasmInstance): Thread {
  return {
    load: 0,
    call: (name, ...args) => new Promise((resolve) => resolve(instance.call(name, ...args))),
    nearlyIdle: () => Promise.resolve(),
    close: () => Promise.resolve(),
  };
}

export class WorkerThread implements Thread {
  readonly #waiting: ((result: Return) => void)[] = [];
  /** The last two calls. They must not keep their results alive, which may be secrets. */
  #latest: Promise<void>[] = [];
  #ended: Return | undefined;

  private constructor(private readonly worker: Worker) {
    worker.on('message', (result: Return) => this.#waiting.shift()?.(result));
    worker.on('error', ({ message }: Error) => {
      this.#ended ??= { code: 'wasm-trap', message: `A worker thread failed: ${message}` };
    });
    worker.on('exit', () => {
      this.#ended ??= { code: 'wasm-trap', message: 'A worker thread ended.' };
      for (const settle of this.#waiting.splice(0)) settle(this.#ended);
    });
  }

  /** Runs `module`, or without one the native addon. */
  static async start(module: WebAssembly.Module | undefined): Promise<WorkerThread> {
    // The parent's flags may be ones that a worker refuses, such as --input-type.
    const worker = new Worker(new URL(PROGRAM, import.meta.url), {
      workerData: module,
      execArgv: [],
      // A worker must not fall back by itself, or the node's status would be untrue.
      env: { ...process.env, QUORATE_BACKEND: module ? 'wasm' : 'native' },
    });
    try {
      await once(worker, 'message');
    } catch (cause) {
      const message =
        'A worker thread could not start. If @quorate/issuer is bundled, keep it external or set threads to 0.';
      throw new QuorateError('wasm-load-failed', message, { cause });
    }
    return new WorkerThread(worker);
  }

  get load(): number {
    return this.#waiting.length;
  }

  call<Name extends keyof Bindings>(
    name: Name,
    ...args: Parameters<Bindings[Name]>
  ): Promise<ReturnType<Bindings[Name]>> {
    const result = new Promise<ReturnType<Bindings[Name]>>((resolve, reject) => {
      const settle = (result: Return): void => {
        if ('value' in result) resolve(result.value as ReturnType<Bindings[Name]>);
        else reject(new QuorateError(result.code, result.message, { issuer: result.issuer }));
      };
      if (this.#ended) return settle(this.#ended);
      // Posting a view would copy all of the buffer behind it, and leave a copy that nobody wipes.
      const copies = args.map((arg) => (arg instanceof Uint8Array ? new Uint8Array(arg) : arg));
      const buffers = copies.flatMap((arg) => (arg instanceof Uint8Array ? [arg.buffer] : []));
      this.#waiting.push(settle);
      this.worker.postMessage([name, copies] satisfies Call, buffers);
    });
    this.#latest = [...this.#latest.slice(-1), result.then(ignore, ignore)];
    return result;
  }

  async nearlyIdle(): Promise<void> {
    await this.#latest.at(-2);
  }

  async close(): Promise<void> {
    if (this.#ended) return;
    this.#ended = { code: 'closed', message: 'The issuer is closed.' };
    // Not `terminate`, which would skip the calls that erase secrets.
    this.worker.postMessage(undefined);
    await new Promise((resolve) => this.worker.once('exit', resolve));
  }
}

function ignore(): void {}

/** Starts `count` workers, or for 0 one inline thread on `instance`. */
export async function startThreads(count: number, instance: WasmInstance): Promise<Thread[]> {
  if (count === 0) return [inlineThread(instance)];
  const module = await issuerModule.module();
  const results = await Promise.allSettled(
    Array.from({ length: count }, () => WorkerThread.start(module)),
  );
  const threads = results.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );
  const failure = results.find((result) => result.status === 'rejected');
  if (!failure) return threads;
  await Promise.all(threads.map((thread) => thread.close()));
  throw failure.reason;
}

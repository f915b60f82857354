import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

import { prepareCall } from '@quorate/sdk/internal/boundary';
import { QuorateError, type ErrorCode } from '@quorate/sdk/internal/runtime';

import { codecs, issuerModule, type Bindings, type WasmInstance } from '../wasm.js';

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

export type Invocation = [name: string, encoding: Uint8Array];
/** The encoded answer, or why there is none. */
export type Return = Uint8Array | { code: ErrorCode; message: string };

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
    const result = new Promise<ReturnType<Bindings[Name]>>((resolve) => {
      const { encoding, finish } = prepareCall(codecs, name, args);
      resolve(this.#send(name, encoding).then(finish));
    });
    this.#latest = [...this.#latest.slice(-1), result.then(ignore, ignore)];
    return result;
  }

  async #send(name: string, encoding: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
    if (this.#ended) encoding.fill(0);
    else this.worker.postMessage([name, encoding] satisfies Invocation, [encoding.buffer]);
    const answer =
      this.#ended ?? (await new Promise<Return>((settle) => this.#waiting.push(settle)));
    if ('code' in answer) throw new QuorateError(answer.code, answer.message);
    return answer;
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

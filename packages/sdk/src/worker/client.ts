// The page's side: it sends each call to the worker, and notices when no answer can come.

import { emptyAnswer } from '../runtime/call.js';
import { QuorateError } from '../runtime/errors.js';
import type { WasmSource } from '../runtime/compile.js';
import type { Portable, Remote } from '../runtime/remote.js';
import {
  fromFailure,
  listen,
  onMessage,
  send,
  type Message,
  type Task,
  type WorkerPort,
} from './messages.js';

/** Seconds. A browser gives no event when a worker ends, so silence is the only sign of it. */
const TIMEOUTS = { ready: 20, answer: 60 };
/** The number under which the worker's `ready` is awaited. Tasks count from 1. */
const READY = 0;
const CHECK_SCRIPT =
  'Check that its script is served, that it calls serveWorker(), and that the Content-Security-Policy allows it.';

interface Waiter {
  resolve(result: unknown): void;
  reject(error: QuorateError): void;
}

export class WorkerClient implements Remote {
  readonly #port: WorkerPort;
  readonly #loads = new Map<string, Promise<void>>();
  readonly #waiting = new Map<number, Waiter>();
  #lastId = READY;
  #starting: Promise<unknown> | undefined;
  #isReady = false;
  #failed = false;
  /** Why the worker will never answer again. */
  #end: QuorateError | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(port: WorkerPort) {
    this.#port = port;
    onMessage(port, (message) => this.#hear(message));
    let cause: unknown;
    listen(port, 'error', (error) => {
      cause = error;
      // Once it serves, an error is the app's own, and ends a worker only where 'exit' follows.
      if (!this.#isReady) this.#close(`The worker did not load. ${CHECK_SCRIPT}`, cause);
    });
    for (const type of ['exit', 'close'])
      listen(port, type, () => this.#close('The worker has ended. Restart the app.', cause));
    send(port, { quorate: 'hello' });
  }

  /** Whether the worker failed before it could give out a handle, so that another may replace it. */
  get replaceable(): boolean {
    return this.#failed && !this.#isReady;
  }

  load(wasm: Portable, source?: WasmSource): Promise<void> {
    const earlier = this.#loads.get(wasm.name);
    if (earlier && !wasm.outdated) return earlier;
    const load = this.#load(wasm, source, earlier);
    this.#loads.set(wasm.name, load);
    load.catch(() => this.#loads.get(wasm.name) === load && this.#loads.delete(wasm.name));
    return load;
  }

  async invoke(
    wasm: Portable,
    binding: string,
    encoding: Uint8Array<ArrayBuffer>,
  ): Promise<Uint8Array> {
    await this.load(wasm);
    const answer = this.#ask({ quorate: 'call', wasm: wasm.name, binding, encoding });
    if (binding !== 'release') return answer as Promise<Uint8Array>;
    // Clean-up neither waits for a worker that is gone nor hides the error that says so.
    answer.catch(() => undefined);
    return emptyAnswer();
  }

  /** The worker keeps the binary that it gets last, so this waits for an `earlier` one. */
  async #load(wasm: Portable, source?: WasmSource, earlier?: Promise<void>): Promise<void> {
    const settled = earlier?.catch(() => undefined);
    const [module] = await Promise.all([wasm.compile(source), this.#start(), settled]);
    await this.#ask({
      quorate: 'load',
      wasm: wasm.name,
      crc32: wasm.crc32,
      module,
    });
  }

  async #start(): Promise<void> {
    if (this.#isReady) return;
    this.#starting ??= this.#await(READY).finally(() => (this.#starting = undefined));
    await this.#starting;
  }

  #ask(task: Task): Promise<unknown> {
    const id = ++this.#lastId;
    const owned = task.quorate === 'call' ? task.encoding : undefined;
    try {
      if (!this.#end) send(this.#port, { ...task, id }, owned);
    } catch (cause) {
      const message = 'The worker cannot be sent its work. It must be a dedicated worker.';
      return Promise.reject(new QuorateError('worker-failed', message, { cause }));
    }
    return this.#await(id);
  }

  #await(id: number): Promise<unknown> {
    if (this.#end) return Promise.reject(this.#end);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      if (this.#waiting.size === 1) this.#watch();
    });
  }

  #hear(message: Message): void {
    if (message.quorate === 'ready') {
      this.#isReady = true;
      this.#take(READY)?.resolve(undefined);
    } else if (message.quorate === 'failure') {
      this.#take(message.id)?.reject(fromFailure(message.failure));
    } else if (message.quorate === 'result') {
      const waiter = this.#take(message.id);
      if (waiter) waiter.resolve(message.answer);
      else message.answer?.fill(0);
    }
  }

  #take(id: number): Waiter | undefined {
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    this.#watch();
    return waiter;
  }

  /** Counts the silence anew, in ticks, so that a page that was frozen does not blame the worker. */
  #watch(): void {
    clearInterval(this.#timer);
    if (this.#waiting.size === 0) return;
    const [timeout, advice] = this.#isReady
      ? [TIMEOUTS.answer, 'It may have been terminated or run out of memory. Reload the page.']
      : [TIMEOUTS.ready, CHECK_SCRIPT];
    const message = `The worker has not answered for ${timeout} seconds. ${advice}`;
    let ticks = 0;
    this.#timer = setInterval(() => {
      // It may only be slow, so later calls try again.
      if (++ticks >= timeout) this.#fail(new QuorateError('worker-failed', message));
    }, 1000);
  }

  #close(message: string, cause: unknown): void {
    this.#end ??= new QuorateError('worker-failed', message, { cause });
    this.#fail(this.#end);
  }

  #fail(error: QuorateError): void {
    this.#failed = true;
    for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(error);
  }
}

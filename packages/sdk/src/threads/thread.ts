// One worker thread with an instance of its own, which answers calls in the order of their coming.

import type { Worker } from 'node:worker_threads';

/** Milliseconds without work after which a thread ends. */
const MAX_IDLE = 30_000;

/** The path of an addon that this process has checked and loaded, or a module and its glue's source. */
export type ThreadCode = { addon: string } | { module: WebAssembly.Module; glue: string };

/** Text, so that a bundler has no file to find and nothing to rewrite. A trap ends the thread. */
const SCRIPT = `
const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads');

function openAddon(path) {
  const addon = { exports: {} };
  process.dlopen(addon, path);
  const [call, names] = [addon.exports.open(), addon.exports.names.split(',')];
  return (name, encoding) => call(names.indexOf(name), encoding);
}

function openModule(module) {
  const { bindings, imports, attach } = createGlue({ panicked() {} });
  attach(new WebAssembly.Instance(module, imports).exports);
  return (name, encoding) => bindings[name](encoding);
}

const invoke = workerData.addon ? openAddon(workerData.addon) : openModule(workerData.module);
parentPort.on('message', ({ name, encoding }) => parentPort.postMessage(invoke(name, encoding)));
parentPort.postMessage('ready');
`;

interface Listener {
  ready(): void;
  ended(hasFailed: boolean): void;
}

export class Thread {
  isReady = false;
  readonly #worker: Worker;
  readonly #waiting: ((answer: Uint8Array | undefined) => void)[] = [];
  readonly #idle: NodeJS.Timeout;
  #hasEnded = false;

  constructor(
    code: ThreadCode,
    private readonly listener: Listener,
  ) {
    const threads = process.getBuiltinModule('node:worker_threads');
    const glue = 'glue' in code ? `const createGlue = ${code.glue};` : '';
    // Without the app's flags and environment, which would load its preloaded modules again.
    const options = { eval: true, workerData: code, execArgv: [], env: {} };
    this.#worker = new threads.Worker(`'use strict';${glue}${SCRIPT}`, options)
      .on('message', (message: Uint8Array | 'ready') => this.#hear(message))
      .on('error', () => undefined)
      // Node delivers all of a thread's answers before this.
      .on('exit', () => this.#end(true));
    this.#worker.unref();
    const endIfIdle = (): void => void (this.load === 0 && this.#end(false));
    this.#idle = process.getBuiltinModule('node:timers').setTimeout(endIfIdle, MAX_IDLE).unref();
  }

  /** How many calls it has yet to answer. */
  get load(): number {
    return this.#waiting.length;
  }

  /** Takes the encoding over. Gives `undefined` if the thread ends first. */
  invoke(name: string, encoding: Uint8Array<ArrayBuffer>): Promise<Uint8Array | undefined> {
    this.#worker.postMessage({ name, encoding }, [encoding.buffer]);
    // Only a call in progress keeps the process alive.
    this.#worker.ref();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #hear(message: Uint8Array | 'ready'): void {
    if (this.#hasEnded) return;
    this.#idle.refresh();
    if (message === 'ready') {
      this.isReady = true;
      return this.listener.ready();
    }
    // A copy, since under Jest the message's class is of another realm.
    this.#waiting.shift()?.(new Uint8Array(message));
    if (this.load === 0) this.#worker.unref();
  }

  #end(hasFailed: boolean): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    process.getBuiltinModule('node:timers').clearTimeout(this.#idle);
    void this.#worker.terminate();
    this.listener.ended(hasFailed);
    for (const settle of this.#waiting.splice(0)) settle(undefined);
  }
}

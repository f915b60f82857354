import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';

/** A value that Rust keeps until it is released. */
export class Handle {
  #id: number | undefined;

  constructor(id: number) {
    this.#id = id;
  }

  get id(): number {
    if (this.#id !== undefined) return this.#id;
    throw new QuorateError('closed', 'The committee is closed. Connect again.');
  }

  /** Releases the value once `work` has ended. */
  use<T>(work: (id: number) => Promise<T>): Promise<T> {
    return work(this.id).finally(() => this.release());
  }

  release(): void {
    // A failure means that the instance is gone, and the value with it.
    if (this.#id !== undefined) credentials.call('release', this.#id).catch(() => undefined);
    this.#id = undefined;
  }
}

import { QuorateError } from '../runtime/errors.js';

/** Whether a committee has been closed. An AbortSignal would warn of so many listeners in Node. */
export class Closing {
  /** Each is called when the committee closes. */
  readonly waiting = new Set<() => void>();
  #closed = false;

  close(): void {
    this.#closed = true;
    for (const wake of this.waiting) wake();
  }

  throwIfClosed(): void {
    if (this.#closed) throw new QuorateError('closed', 'The committee is closed. Connect again.');
  }
}

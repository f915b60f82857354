const WRITES_PER_TURN = 16;
/** A rest lasts for several writes, and for longer than a waiting process takes to notice. */
const REST_IN_WRITES = 4;
const LEAST_REST_MS = 20;

/**
 * Runs one vault's operations in order. Compare-and-swap favours whoever wrote last, so a vault
 * that writes without a break also rests now and then, to let the other tabs in.
 */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();
  #writes = 0;
  #restUntil = 0;

  run<T>(operation: () => Promise<T>): Promise<T> {
    const result = this.#last.then(operation);
    // Keeps no result, which could be the wallet's contents.
    const forget = (): void => undefined;
    this.#last = result.then(forget, forget);
    return result;
  }

  /** Makes one attempt to write, which answers whether it won. */
  async attempt(write: () => Promise<boolean>): Promise<boolean> {
    const rest = this.#restUntil - performance.now();
    if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
    const start = performance.now();
    const won = await write();
    if (won && ++this.#writes % WRITES_PER_TURN === 0) {
      const now = performance.now();
      this.#restUntil = now + Math.max(LEAST_REST_MS, REST_IN_WRITES * (now - start));
    }
    return won;
  }
}

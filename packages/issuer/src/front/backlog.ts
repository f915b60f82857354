export interface Holder {
  /** Drops everything that it holds. */
  shed(): void;
}

/** Bounds the bytes that all sockets together keep in buffers, at the cost of whoever keeps most. */
export class Backlog {
  readonly #limit: number;
  readonly #held = new Map<Holder, number>();
  #total = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  record(holder: Holder, bytes: number): void {
    this.#total += bytes - (this.#held.get(holder) ?? 0);
    if (bytes > 0) this.#held.set(holder, bytes);
    else this.#held.delete(holder);
    if (this.#total <= this.#limit) return;
    const [largest] = [...this.#held].reduce((most, next) => (next[1] > most[1] ? next : most));
    this.record(largest, 0);
    largest.shed();
  }
}

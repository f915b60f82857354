export interface BufferUser {
  /** Drops everything that it holds. */
  shed(): void;
}

/** Bounds the bytes that all sockets together keep in buffers, at the cost of whoever keeps most. */
export class BufferBudget {
  readonly #held = new Map<BufferUser, number>();
  #total = 0;

  constructor(private readonly limit: number) {}

  record(user: BufferUser, bytes: number): void {
    this.#total += bytes - (this.#held.get(user) ?? 0);
    if (bytes > 0) this.#held.set(user, bytes);
    else this.#held.delete(user);
    if (this.#total <= this.limit) return;
    const [largest] = [...this.#held].reduce((most, next) => (next[1] > most[1] ? next : most));
    this.record(largest, 0);
    largest.shed();
  }
}

/** Lets a bounded number of jobs run at once, and the rest in the order in which they asked. */
export class Slots {
  readonly #waiting = new Set<() => void>();

  constructor(private free: number) {}

  async take(): Promise<{ release(): void }> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    return { release: () => this.#pass() };
  }

  #pass(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else {
      this.free++;
    }
  }
}

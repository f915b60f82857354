import { setImmediate as nextTick } from 'node:timers/promises';

import pLimit from 'p-limit';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** Runs one batch at a time. Items that arrive meanwhile make up the next. */
export class Batcher<Item, Result> {
  readonly #waiting: Waiting<Item, Result>[] = [];
  readonly #queue = pLimit(1);

  constructor(
    private readonly largest: number,
    private readonly run: (items: Item[]) => Promise<Result[]>,
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      void this.#queue(() => this.#runNext());
    });
  }

  async #runNext(): Promise<void> {
    if (this.#waiting.length === 0) return;
    await nextTick();
    const batch = this.#waiting.splice(0, this.largest);
    try {
      const results = await this.run(batch.map(({ item }) => item));
      results.forEach((result, index) => batch[index]?.resolve(result));
    } catch (error) {
      // Those behind would each sit through the same time-out.
      for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
    }
  }
}

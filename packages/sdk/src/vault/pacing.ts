import { abortable } from '../runtime/abort.js';

const WRITES_PER_BURST = 16;
/** A pause lasts for several writes, and for longer than a waiting process takes to notice. */
const PAUSE_IN_WRITES = 4;
const SHORTEST_PAUSE_MS = 20;

/** Compare-and-swap favours whoever wrote last, so a busy writer pauses to let other tabs in. */
export class WritePacer {
  #writes = 0;
  #pauseUntil = 0;

  /** Makes one attempt to write, which answers whether it won. */
  async attempt(write: () => Promise<boolean>, signal?: AbortSignal): Promise<boolean> {
    const pause = this.#pauseUntil - performance.now();
    if (pause > 0) {
      let timer: ReturnType<typeof setTimeout>;
      const paused = new Promise((resolve) => (timer = setTimeout(resolve, pause)));
      await abortable(paused, signal).finally(() => clearTimeout(timer));
    }
    const start = performance.now();
    const won = await write();
    if (won && ++this.#writes % WRITES_PER_BURST === 0) {
      const now = performance.now();
      this.#pauseUntil = now + Math.max(SHORTEST_PAUSE_MS, PAUSE_IN_WRITES * (now - start));
    }
    return won;
  }
}

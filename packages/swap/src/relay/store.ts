import { equalBytes } from '@quorate/sdk/internal/runtime';

import type { RelayLimits } from './limits.js';
import type { Usage } from './usage.js';

interface Entry {
  message: Uint8Array;
  /** Whoever posted last. */
  poster: Usage;
  expires: number;
}

type Watcher = (box: string) => void;

/** The latest message of each box, and who watches it. Only age removes a message. */
export class BoxStore {
  /** In the order in which they expire. */
  readonly #entries = new Map<string, Entry>();
  readonly #watchers = new Map<string, Set<Watcher>>();
  #bytes = 0;

  constructor(private readonly limits: RelayLimits) {}

  get(box: string): Uint8Array | undefined {
    const entry = this.#entries.get(box);
    return entry && entry.expires > performance.now() ? entry.message : undefined;
  }

  /** Gives whether there was room. If not, the box keeps what it had. */
  put(box: string, message: Uint8Array, poster: Usage): boolean {
    this.sweep();
    const old = this.#entries.get(box);
    if (!this.#hasRoom(message.length, poster, old)) return false;
    if (old) this.#remove(box, old);
    this.#entries.set(box, {
      message,
      poster,
      expires: performance.now() + this.limits.age * 1000,
    });
    poster.boxes++;
    poster.bytes += message.length;
    this.#bytes += message.length;
    if (!old || !equalBytes(old.message, message))
      for (const watcher of this.#watchers.get(box) ?? []) watcher(box);
    return true;
  }

  watch(box: string, watcher: Watcher): void {
    this.#watchers.set(box, (this.#watchers.get(box) ?? new Set<Watcher>()).add(watcher));
    watcher(box);
  }

  unwatch(box: string, watcher: Watcher): void {
    const watchers = this.#watchers.get(box);
    watchers?.delete(watcher);
    if (watchers?.size === 0) this.#watchers.delete(box);
  }

  sweep(): void {
    for (const [box, entry] of this.#entries) {
      if (entry.expires > performance.now()) return;
      this.#remove(box, entry);
    }
  }

  #hasRoom(size: number, poster: Usage, old: Entry | undefined): boolean {
    const { boxes, boxesPerAddress, bytes, bytesPerAddress } = this.limits;
    const own = old?.poster === poster ? old : undefined;
    return (
      (old !== undefined || this.#entries.size < boxes) &&
      (own !== undefined || poster.boxes < boxesPerAddress) &&
      this.#bytes - (old?.message.length ?? 0) + size <= bytes &&
      poster.bytes - (own?.message.length ?? 0) + size <= bytesPerAddress
    );
  }

  #remove(box: string, { message, poster }: Entry): void {
    this.#entries.delete(box);
    poster.boxes--;
    poster.bytes -= message.length;
    this.#bytes -= message.length;
  }
}

import type { Writable } from 'node:stream';

/** What a reader that has stalled may fall behind by. */
const MAX_UNWRITTEN_BYTES = 2 ** 20;

/**
 * Where the log goes. A full disk or a stalled reader costs lines of the log, and never holds up the
 * node: what must not be lost is in the audit log.
 */
export class LogOutput {
  /** Lines lost since the start. */
  dropped = 0;
  /** Hears how many lines were lost, once one has been written again. */
  onRecovery: (lines: number) => void = () => undefined;
  #reported = 0;
  #mayBeTorn = false;

  constructor(private readonly stream: Writable) {}

  write(line: string): void {
    if (this.stream.writableLength > MAX_UNWRITTEN_BYTES) return void this.dropped++;
    // A disk can fill in the middle of a line, which must not spoil the next.
    const text = this.#mayBeTorn ? `\n${line}` : line;
    this.#mayBeTorn = false;
    this.stream.write(text, (error) => {
      if (error) {
        this.dropped++;
        this.#mayBeTorn = true;
      } else if (this.dropped > this.#reported && this.stream.writableLength === 0) {
        const lines = this.dropped - this.#reported;
        this.#reported = this.dropped;
        this.onRecovery(lines);
      }
    });
  }
}

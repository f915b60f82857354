import type { QuorateError } from '@quorate/sdk/internal/runtime';
import type { WebSocket } from 'ws';

import { decodeFrame, encodeFrame, MAX_WATCHES, WINDOW, type Frame } from './frames.js';
import type { BoxStore } from './store.js';
import type { Usage } from './usage.js';

/** Above this many unsent bytes, only the names of changed boxes are kept for a reader. */
const BUSY_BYTES = 16_384;
/** Only a client that asks on without reading the answers gets this far behind. */
const MAX_UNSENT_BYTES = 65_536;
const POLICY_VIOLATION = 1008;

/** The relay's side of one connection. */
export class Connection {
  readonly #waiting: Frame[] = [];
  readonly #watched = new Set<string>();
  readonly #changed = new Set<string>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #hasAnswered = true;

  constructor(
    private readonly socket: WebSocket,
    private readonly usage: Usage,
    private readonly store: BoxStore,
    age: number,
  ) {
    socket
      .on('error', () => undefined)
      .on('message', (data: Buffer, isBinary) => this.#receive(data, isBinary))
      .on('ping', () => this.#checkBacklog())
      .on('pong', () => (this.#hasAnswered = true))
      .on('close', () => this.#onClose());
    this.#send({ kind: 'welcome', age });
  }

  /** Ends a connection that has not answered since the last call. */
  checkAlive(): void {
    if (!this.#hasAnswered) return this.socket.terminate();
    this.#hasAnswered = false;
    this.socket.ping();
  }

  get #isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  #receive(data: Buffer, isBinary: boolean): void {
    if (!this.#isOpen) return;
    if (this.#waiting.length >= WINDOW) return this.#refuse('Too many unanswered requests.');
    try {
      if (!isBinary) return this.#refuse('Frames are binary.');
      this.#waiting.push(decodeFrame(data));
    } catch (error) {
      // The reason is the error's code: `unsupported-version` or `malformed`.
      return this.#refuse((error as QuorateError).code);
    }
    this.#serve();
  }

  #serve(): void {
    while (this.#timer === undefined && this.#isOpen && this.#waiting.length > 0) {
      const delay = this.usage.requests.take();
      if (delay < 1) {
        this.#answer();
        continue;
      }
      this.#timer = setTimeout(() => {
        this.#timer = undefined;
        this.#answer();
        this.#serve();
      }, delay);
    }
  }

  #answer(): void {
    const frame = this.#waiting.shift() as Frame;
    let accepted = true;
    if (frame.kind === 'post') {
      accepted = this.store.put(frame.box, frame.message, this.usage);
    } else if (frame.kind === 'watch') {
      if (this.#watched.add(frame.box).size > MAX_WATCHES) return this.#refuse('Too many watches.');
      this.store.watch(frame.box, this.#onChange);
    } else if (frame.kind === 'unwatch') {
      this.#watched.delete(frame.box);
      this.#changed.delete(frame.box);
      this.store.unwatch(frame.box, this.#onChange);
    } else if (frame.kind !== 'ping') {
      return this.#refuse('The frame is not a request.');
    }
    this.#send({ kind: 'answer', accepted });
  }

  readonly #onChange = (box: string): void => {
    this.#changed.add(box);
    this.#flush();
  };

  #flush(): void {
    for (const box of this.#changed) {
      if (!this.#isOpen || this.socket.bufferedAmount > BUSY_BYTES) return;
      this.#changed.delete(box);
      const message = this.store.get(box);
      if (message) this.#send({ kind: 'message', box, message });
    }
  }

  #send(frame: Frame): void {
    this.socket.send(encodeFrame(frame), () => this.#flush());
    this.#checkBacklog();
  }

  #checkBacklog(): void {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
  }

  #refuse(reason: string): void {
    this.socket.close(POLICY_VIOLATION, reason);
  }

  #onClose(): void {
    clearTimeout(this.#timer);
    for (const box of this.#watched) this.store.unwatch(box, this.#onChange);
  }
}

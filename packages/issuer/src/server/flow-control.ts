import type { Duplex } from 'node:stream';

import { BUSY_CLOSE } from '@quorate/sdk/internal/protocol';
import type { WebSocket } from 'ws';

import type { Limits } from '../types/options.js';
import type { BufferBudget, BufferUser } from './buffer-budget.js';

/** With this much unsent, the socket is not read until all of it has left. */
const PAUSE_UNSENT_BYTES = 2 ** 18;
const MAX_UNSENT_BYTES = 4 * 2 ** 20;
/** After this many frames that led to no work, the socket is not read for `THROTTLE` milliseconds. */
const MAX_USELESS_FRAMES = 128;
const THROTTLE = 250;
/** How long the other side has to answer a close frame. */
const CLOSE_TIMEOUT = 1_000;
/** Roughly what a buffer costs beyond its bytes, which matters when they come one at a time. */
const CHUNK_OVERHEAD = 256;
/** Of a client's ping or pong (RFC 6455, section 5.2). */
const CONTROL_HEADER_BYTES = 6;

interface FlowEvents {
  message(bytes: Buffer, isBinary: boolean): void;
  /** At most once: the socket is being ended for this reason. */
  fault(cause: 'bad-frame' | 'slow'): void;
}

/** Moves the bytes of one wallet's socket, and bounds the memory and the time that they take. */
export class FlowControl implements BufferUser {
  /** What has come since the last whole message. `ws` keeps it, and does not say how much. */
  #arrived = { bytes: 0, chunks: 0, controlBytes: 0, whole: false };
  #heard = true;
  #uselessFrames = 0;
  #blocked = false;
  #state: 'open' | 'ending' | 'ended' = 'open';
  #frameTimer: NodeJS.Timeout | undefined;
  #throttleTimer: NodeJS.Timeout | undefined;
  #closeTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly socket: WebSocket,
    stream: Duplex,
    private readonly limits: Limits,
    private readonly budget: BufferBudget,
    private readonly events: FlowEvents,
  ) {
    const heartbeat = setInterval(() => this.#beat(), limits.heartbeatInterval);
    socket.on('message', (data, isBinary) => {
      this.#arrived.whole = true;
      if (this.#isOpen) events.message(data as Buffer, isBinary);
      else this.countUselessFrame();
    });
    for (const control of ['ping', 'pong']) {
      socket.on(control, (data: Buffer) => {
        this.#arrived.controlBytes += CONTROL_HEADER_BYTES + data.length;
        this.countUselessFrame();
      });
    }
    // `ws` has sent a close frame by then, for a bad or oversized frame.
    socket.on('error', () => this.#end('bad-frame'));
    socket.on('close', () => {
      this.#state = 'ended';
      for (const timer of [heartbeat, this.#frameTimer, this.#throttleTimer, this.#closeTimer])
        clearTimeout(timer);
      budget.record(this, 0);
    });
    stream.on('drain', () => this.#regulate());
    // It runs after the listener of `ws`, which has by then reported all that the chunk completes.
    stream.on('data', (chunk: Buffer) => this.#afterChunk(chunk.length));
  }

  get hasUnsent(): boolean {
    return this.#isOpen && this.socket.bufferedAmount > 0;
  }

  send(bytes: Uint8Array): void {
    if (!this.#isOpen) return;
    this.socket.send(bytes, () => this.#regulate());
    this.#regulate();
  }

  /** Counts a frame that led to no work. */
  countUselessFrame(): void {
    if (
      ++this.#uselessFrames < MAX_USELESS_FRAMES ||
      this.#throttleTimer ||
      this.#state === 'ended'
    )
      return;
    this.#throttleTimer = setTimeout(() => {
      [this.#uselessFrames, this.#throttleTimer] = [0, undefined];
      this.#regulate();
    }, THROTTLE);
    this.#regulate();
  }

  close(code: number, reason: string, cause?: 'bad-frame'): void {
    this.socket.close(code, reason);
    this.#end(cause);
  }

  shed(): void {
    this.socket.close(BUSY_CLOSE, 'The issuer is short of memory.');
    this.#cutOff();
  }

  get #isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  #afterChunk(length: number): void {
    if (this.#state === 'ended') return;
    this.#heard = true;
    const arrived = this.#arrived;
    arrived.bytes += length;
    arrived.chunks++;
    // The start of a next frame goes uncounted here, but is less than one chunk.
    if (arrived.whole || arrived.controlBytes >= arrived.bytes) {
      this.#arrived = { bytes: 0, chunks: 0, controlBytes: 0, whole: false };
      clearTimeout(this.#frameTimer);
      this.#frameTimer = undefined;
    } else {
      this.#frameTimer ??= setTimeout(() => this.#cutOff(), this.limits.frameTimeout);
    }
    this.#regulate();
  }

  #regulate(): void {
    if (this.#state === 'ended') return;
    const socket = this.socket;
    const unsent = socket.bufferedAmount;
    if (unsent > MAX_UNSENT_BYTES) return this.#cutOff();
    this.#blocked = unsent > (this.#blocked ? 0 : PAUSE_UNSENT_BYTES);
    if (this.#blocked || this.#throttleTimer) socket.pause();
    else if (socket.isPaused) socket.resume();
    const { bytes, chunks } = this.#arrived;
    this.budget.record(this, unsent + bytes + chunks * CHUNK_OVERHEAD);
  }

  /** A socket that stays blocked is not read, so it too counts as silent. */
  #beat(): void {
    if (!this.#heard) return this.#cutOff();
    this.#heard = false;
    if (this.#isOpen) this.socket.ping();
  }

  #end(cause: 'bad-frame' | 'slow' | undefined): void {
    if (this.#state !== 'open') return;
    this.#state = 'ending';
    this.#closeTimer = setTimeout(() => this.#cutOff(), CLOSE_TIMEOUT);
    if (cause) this.events.fault(cause);
  }

  #cutOff(): void {
    this.#end('slow');
    this.#state = 'ended';
    this.budget.record(this, 0);
    this.socket.terminate();
  }
}

import { openWebSocket, type QuorateError } from '@quorate/sdk/internal/runtime';

import { hasCode, tooNew } from '../common/errors.js';
import { decodeFrame, encodeFrame, MAX_FRAME_BYTES, WINDOW } from './frames.js';
import type { Frame, Request } from './frames.js';

interface SocketEvents {
  onWelcome(age: number): void;
  onAnswer(request: Request, accepted: boolean): void;
  onMessage(box: string, message: Uint8Array): void;
  /** The socket has closed, fallen silent or broken the protocol. Nothing follows. */
  onEnd(fault?: QuorateError): void;
}

/** One socket to a relay, from connecting to its end. */
export class RelaySocket {
  isOpen = false;
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #unanswered: Request[] = [];
  readonly #heartbeat: ReturnType<typeof setInterval>;
  /** Whether the relay has owed a reply since the last heartbeat. */
  #isOverdue = true;

  /** @throws if the runtime refuses the address. */
  constructor(
    url: string,
    heartbeat: number,
    private readonly events: SocketEvents,
  ) {
    this.#socket = openWebSocket(url, MAX_FRAME_BYTES);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#end();
    this.#heartbeat = setInterval(() => this.#checkAlive(), heartbeat);
  }

  get hasRoom(): boolean {
    return this.isOpen && this.#unanswered.length < WINDOW;
  }

  send(request: Request): void {
    this.#unanswered.push(request);
    this.#socket.send(encodeFrame(request));
  }

  close(): void {
    this.isOpen = false;
    clearInterval(this.#heartbeat);
    this.#socket.onmessage = this.#socket.onclose = null;
    // Node would wait half a minute for a silent relay to return the closing handshake.
    if (this.#socket.terminate) this.#socket.terminate();
    else this.#socket.close();
  }

  #checkAlive(): void {
    if (this.#isOverdue) return this.#end();
    this.#isOverdue = true;
    if (this.#unanswered.length === 0) this.send({ kind: 'ping' });
  }

  #receive(data: unknown): void {
    let frame: Frame | undefined;
    try {
      if (typeof data !== 'string') frame = decodeFrame(new Uint8Array(data as ArrayBuffer));
    } catch (error) {
      if (hasCode(error, 'unsupported-version')) return this.#end(tooNew("the relay's frames"));
    }
    if (frame?.kind === 'welcome' && !this.isOpen) {
      [this.isOpen, this.#isOverdue] = [true, false];
      this.events.onWelcome(frame.age);
    } else if (frame?.kind === 'answer' && this.#unanswered.length > 0) {
      this.#isOverdue = false;
      this.events.onAnswer(this.#unanswered.shift() as Request, frame.accepted);
    } else if (frame?.kind === 'message' && this.isOpen) {
      this.events.onMessage(frame.box, frame.message);
    } else {
      this.#end();
    }
  }

  #end(fault?: QuorateError): void {
    this.close();
    this.events.onEnd(fault);
  }
}

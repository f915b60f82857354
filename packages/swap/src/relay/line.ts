import { openWebSocket } from '@quorate/sdk/internal/runtime';

import {
  decodeFrame,
  encodeFrame,
  MAX_FRAME_BYTES,
  WINDOW,
  type Frame,
  type Request,
} from './frames.js';

interface LineEvents {
  onWelcome(age: number): void;
  onAnswer(request: Request, accepted: boolean): void;
  onMessage(box: string, message: Uint8Array): void;
  /** The line has closed, fallen silent or broken the protocol. Nothing follows. */
  onEnd(): void;
}

/** One socket to a relay, from dialling to its end. */
export class Line {
  isOpen = false;
  readonly #socket: WebSocket & { terminate?(): void };
  readonly #unanswered: Request[] = [];
  readonly #pulse: ReturnType<typeof setInterval>;
  /** Whether the relay has owed a reply since the last beat. */
  #isOverdue = true;

  /** @throws if the runtime refuses the address. */
  constructor(
    url: string,
    heartbeat: number,
    private readonly events: LineEvents,
  ) {
    this.#socket = openWebSocket(url, MAX_FRAME_BYTES);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#end();
    this.#pulse = setInterval(() => this.#beat(), heartbeat);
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
    clearInterval(this.#pulse);
    this.#socket.onmessage = this.#socket.onclose = null;
    // Node would wait half a minute for a silent relay to return the closing handshake.
    if (this.#socket.terminate) this.#socket.terminate();
    else this.#socket.close();
  }

  #beat(): void {
    if (this.#isOverdue) return this.#end();
    this.#isOverdue = true;
    if (this.#unanswered.length === 0) this.send({ kind: 'ping' });
  }

  #receive(data: unknown): void {
    const frame = tryDecode(data);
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

  #end(): void {
    this.close();
    this.events.onEnd();
  }
}

function tryDecode(data: unknown): Frame | undefined {
  try {
    return typeof data === 'string' ? undefined : decodeFrame(new Uint8Array(data as ArrayBuffer));
  } catch {
    return undefined;
  }
}

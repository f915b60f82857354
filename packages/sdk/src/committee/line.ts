import type { ErrorCode } from '../errors.js';
import { openWebSocket } from '#websocket';
import {
  BUSY_CLOSE,
  decodeFrame,
  encodeFrame,
  MAX_ISSUER_FRAME,
  type FailureFrame,
  type Frame,
  type GreetingFrame,
  type ReplyFrame,
  type RequestFrame,
} from './frames.js';

/** The code with which an issuer closes a socket until it has a certificate. */
const NO_KEYS_CLOSE = 1013;

/** Why an address is of no use. */
export interface Loss {
  code: ErrorCode;
  /** Completes a sentence that starts with the issuer. */
  what: string;
  /** The issuer may only be slow to enter the epoch. */
  behind?: boolean;
  cause?: unknown;
}

interface LineListener {
  greeted(greeting: GreetingFrame): void;
  answered(answer: ReplyFrame | FailureFrame): void;
  lost(loss: Loss): void;
}

/** One socket, in frames. Once closed it tells its listener nothing more. */
export class Line {
  framesHeard = 0;
  readonly #socket: WebSocket;

  constructor(url: string, listener: LineListener) {
    this.#socket = openWebSocket(url, MAX_ISSUER_FRAME);
    const unreachable: Loss = { code: 'unreachable', what: `did not answer at ${url}` };
    this.#socket.onerror = () => listener.lost(unreachable);
    this.#socket.onclose = ({ code }) => {
      if (code === BUSY_CLOSE) listener.lost({ code: 'busy', what: 'has too many connections' });
      else if (code !== NO_KEYS_CLOSE) listener.lost(unreachable);
      else listener.lost({ code: 'unreachable', what: 'has no keys yet', behind: true });
    };
    this.#socket.onmessage = ({ data }) => {
      const frame = readFrame(data);
      const isFirst = this.framesHeard++ === 0;
      if (frame?.type === 'greeting') listener.greeted(frame);
      else if (!isFirst && (frame?.type === 'reply' || frame?.type === 'failure'))
        listener.answered(frame);
      else
        listener.lost({ code: 'misbehaviour', what: 'sent a frame that this version cannot read' });
    };
  }

  send(frame: RequestFrame): void {
    this.#socket.send(encodeFrame(frame));
  }

  close(): void {
    this.#socket.onmessage = this.#socket.onclose = this.#socket.onerror = null;
    this.#socket.close();
  }
}

function readFrame(data: unknown): Frame | undefined {
  if (!(data instanceof ArrayBuffer) || data.byteLength > MAX_ISSUER_FRAME) return undefined;
  try {
    return decodeFrame(new Uint8Array(data));
  } catch {
    return undefined;
  }
}

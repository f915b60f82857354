import type { ErrorCode } from '../runtime/errors.js';
import { openWebSocket } from '#websocket';
import { countDown } from './countdown.js';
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
} from '../protocol/frames.js';

/** The code with which an issuer closes a socket until it has a certificate. */
const NO_KEYS_CLOSE = 1013;

/** After this many milliseconds without a word since a request, the issuer is asked for any. */
const PROBE_AFTER = 1_000;
const PROBE_PATIENCE = 3_000;
/** The probe queues behind what was sent before it, which a slow network moves at this rate. */
const BYTES_PER_MILLISECOND = 8;
/** Asks for the certificates after the last possible epoch, which any issuer answers at once. */
const PROBE: RequestFrame = {
  type: 'certificates',
  id: 0,
  patience: 0,
  request: Uint8Array.of(255, 255, 255, 255),
};

/** Why an address is of no use. */
export interface Loss {
  code: ErrorCode;
  /** Completes a sentence that starts with the issuer. */
  what: string;
  /** The issuer may only be slow to enter the epoch. */
  behind?: boolean;
  /** The socket is at fault rather than the issuer, so a new one is worth a try. */
  stale?: boolean;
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
  /** When the last frame came, by `performance.now()`. */
  heardAt = performance.now();
  readonly #socket: WebSocket;
  #bytesSinceHeard = 0;
  #stopWatching: (() => void) | undefined;

  constructor(
    private readonly url: string,
    private readonly listener: LineListener,
  ) {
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
      this.heardAt = performance.now();
      this.#endWatch();
      const isFirst = this.framesHeard++ === 0;
      if (frame?.type === 'greeting') listener.greeted(frame);
      else if (!isFirst && (frame?.type === 'reply' || frame?.type === 'failure'))
        listener.answered(frame);
      else
        listener.lost({ code: 'misbehaviour', what: 'sent a frame that this version cannot read' });
    };
  }

  send(frame: RequestFrame): void {
    this.#bytesSinceHeard += frame.request.length;
    this.#socket.send(encodeFrame(frame));
  }

  /**
   * Loses the line unless a frame comes soon. A socket that died in sleep or with its network gives
   * no close event, and a page can neither send a ping nor see one.
   */
  watch(): void {
    this.#stopWatching ??= countDown(PROBE_AFTER, () => {
      this.send(PROBE);
      const patience = PROBE_PATIENCE + this.#bytesSinceHeard / BYTES_PER_MILLISECOND;
      this.#stopWatching = countDown(patience, () =>
        this.listener.lost({
          code: 'unreachable',
          what: `did not answer at ${this.url}`,
          stale: true,
        }),
      );
    });
  }

  close(): void {
    this.#endWatch();
    this.#socket.onmessage = this.#socket.onclose = this.#socket.onerror = null;
    this.#socket.close();
  }

  #endWatch(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    this.#bytesSinceHeard = 0;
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

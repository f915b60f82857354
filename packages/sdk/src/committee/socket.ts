import type { ErrorCode } from '../runtime/errors.js';
import { openWebSocket } from '#websocket';
import {
  BUSY_CLOSE,
  decodeFrame,
  encodeFrame,
  FRAME_VERSION,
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
const TIMER_STEPS = 10;

/** Why an address is of no use. */
export interface SocketFault {
  code: ErrorCode;
  /** Completes a sentence that starts with the issuer. */
  what: string;
  /** The issuer may only be slow to enter the epoch. */
  isLagging?: boolean;
  /** The socket is at fault rather than the issuer, so a new one is worth a try. */
  stale?: boolean;
  cause?: unknown;
}

export const SILENT: SocketFault = { code: 'timeout', what: 'did not answer' };
const UNREADABLE: SocketFault = { code: 'misbehaviour', what: 'sent a frame that cannot be read' };

interface SocketListener {
  greeted(greeting: GreetingFrame): void;
  answered(answer: ReplyFrame | FailureFrame): void;
  failed(fault: SocketFault): void;
}

/** One socket, in frames. Once closed it tells its listener nothing more. */
export class FrameSocket {
  framesHeard = 0;
  /** When the last frame came, by `performance.now()`. */
  heardAt = performance.now();
  readonly #socket: WebSocket;
  readonly #unreachable: SocketFault;
  #bytesSinceHeard = 0;
  #stopWatching: (() => void) | undefined;

  constructor(
    url: string,
    greetingTimeout: number,
    private readonly listener: SocketListener,
  ) {
    this.#socket = openWebSocket(url, MAX_ISSUER_FRAME);
    this.#unreachable = { code: 'unreachable', what: `did not answer at ${url}` };
    this.#stopWatching = startTimer(greetingTimeout, () => listener.failed(SILENT));
    this.#socket.onerror = () => listener.failed(this.#unreachable);
    this.#socket.onclose = ({ code }) => {
      if (code === BUSY_CLOSE) listener.failed({ code: 'busy', what: 'has too many connections' });
      else if (code !== NO_KEYS_CLOSE) listener.failed(this.#unreachable);
      else listener.failed({ code: 'unreachable', what: 'has no keys yet', isLagging: true });
    };
    this.#socket.onmessage = ({ data }) => {
      const isFirst = this.framesHeard++ === 0;
      const frame = readFrame(data, isFirst);
      this.heardAt = performance.now();
      this.#endWatch();
      if ('what' in frame) listener.failed(frame);
      else if (frame.type === 'greeting') listener.greeted(frame);
      else if (isFirst || 'request' in frame) listener.failed(UNREADABLE);
      else listener.answered(frame);
    };
  }

  send(frame: RequestFrame): void {
    this.#bytesSinceHeard += frame.request.length;
    this.#socket.send(encodeFrame(frame));
  }

  /**
   * Fails the socket unless a frame comes soon. A socket that died in sleep or with its network gives
   * no close event, and a page can neither send a ping nor see one.
   */
  watch(): void {
    this.#stopWatching ??= startTimer(PROBE_AFTER, () => {
      this.send(PROBE);
      const stale = { ...this.#unreachable, stale: true };
      const patience = PROBE_PATIENCE + this.#bytesSinceHeard / BYTES_PER_MILLISECOND;
      this.#stopWatching = startTimer(patience, () => this.listener.failed(stale));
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

function readFrame(data: unknown, isFirst: boolean): Frame | SocketFault {
  if (!(data instanceof ArrayBuffer) || data.byteLength > MAX_ISSUER_FRAME) return UNREADABLE;
  const bytes = new Uint8Array(data);
  // An issuer that has greeted in our version cannot need a newer one.
  if (isFirst && (bytes[0] ?? 0) > FRAME_VERSION) {
    const what = `uses version ${bytes[0]} of the protocol, and this release version ${FRAME_VERSION}. Update @quorate/sdk`;
    return { code: 'unsupported-version', what };
  }
  try {
    return decodeFrame(bytes);
  } catch {
    return UNREADABLE;
  }
}

/**
 * Calls `end` after `milliseconds`, and gives a function that prevents it. It waits in steps, so
 * that a stall of this thread uses up one of them and blames no issuer.
 */
function startTimer(milliseconds: number, end: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (left: number): void => {
    timer = setTimeout(() => (left > 1 ? wait(left - 1) : end()), milliseconds / TIMER_STEPS);
  };
  wait(TIMER_STEPS);
  return () => clearTimeout(timer);
}

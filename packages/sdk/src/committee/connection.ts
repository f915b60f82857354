import { equalBytes } from '../bytes.js';
import { QuorateError, type ErrorCode } from '../errors.js';
import { openWebSocket } from '#websocket';
import {
  decodeFrame,
  encodeFrame,
  MAX_ISSUER_FRAME,
  type FailureFrame,
  type GreetingFrame,
  type ReplyFrame,
  type RequestFrame,
} from './frames.js';

/** What an issuer said to a request, or what the wallet saw go wrong instead. */
export type Answer = ReplyFrame | FailureFrame | QuorateError;

export function reported(issuer: number, { code, reason }: FailureFrame): QuorateError {
  const verb = code === 'refused' ? 'refused' : 'reports';
  return new QuorateError(code, `Issuer ${issuer} ${verb}: ${reason}`, { issuer });
}

const GREETING_TIMEOUT = 10_000;

/** The wallet's socket to one issuer, which carries many requests at once. */
export class Connection {
  /** Why the connection is not ready. */
  fault: QuorateError | undefined;
  /** Settles, and never rejects, when the dial in progress has ended either way. */
  dialling: Promise<void> | undefined;
  /** When the last dial began, by `performance.now()`. */
  dialledAt = -Infinity;
  /** How many seconds the issuer's clock is ahead of ours. */
  clockOffset = 0;

  #socket: WebSocket | undefined;
  #endDial: (() => void) | undefined;
  #framesHeard = 0;
  #nextId = 0;
  readonly #waiting = new Map<number, (answer: Answer) => void>();

  constructor(
    readonly issuer: number,
    private readonly url: string,
    private readonly committee: Uint8Array,
  ) {}

  get ready(): boolean {
    return this.#socket !== undefined && this.dialling === undefined;
  }

  /** Opens the socket, unless it is open or opening. */
  dial(): void {
    if (this.#socket) return;
    this.dialledAt = performance.now();
    this.fault = this.#error('timeout', 'did not answer');
    let socket: WebSocket;
    try {
      socket = openWebSocket(this.url, MAX_ISSUER_FRAME);
    } catch (cause) {
      this.fault = this.#error('unreachable', `cannot be dialled at ${this.url}`, cause);
      return;
    }
    this.#socket = socket;
    this.dialling = new Promise((resolve) => {
      const timer = setTimeout(() => this.drop('timeout', 'did not answer'), GREETING_TIMEOUT);
      this.#endDial = () => {
        clearTimeout(timer);
        this.dialling = this.#endDial = undefined;
        resolve();
      };
    });
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }) => {
      if (this.#socket === socket) this.#receive(data);
    };
    socket.onclose = socket.onerror = () => {
      if (this.#socket === socket) this.drop('unreachable', `did not answer at ${this.url}`);
    };
  }

  /** Sends a request, and waits `patience` plus `grace` milliseconds for the answer, unless `lost`. */
  ask(
    type: RequestFrame['type'],
    request: Uint8Array,
    patience: number,
    grace: number,
    lost: Promise<void>,
  ): Promise<Answer> {
    const socket = this.ready ? this.#socket : undefined;
    if (!socket) return Promise.resolve(this.fault ?? this.#error('unreachable', 'is offline'));
    const id = (this.#nextId = (this.#nextId + 1) >>> 0);
    const heardBefore = this.#framesHeard;
    return new Promise((resolve) => {
      const settle = (answer: Answer): void => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      const timer = setTimeout(() => {
        settle(this.#error('timeout', 'did not answer'));
        // A lost network gives no close event, so total silence is the only sign of it.
        const silent = this.#framesHeard === heardBefore && this.#waiting.size === 0;
        if (silent) this.drop('timeout', 'did not answer');
      }, patience + grace);
      void lost.then(() => settle(this.#error('closed', 'was not waited for')));
      this.#waiting.set(id, settle);
      socket.send(encodeFrame({ type, id, patience, request }));
    });
  }

  /** Closes the socket and fails all that waits on it. */
  drop(code: ErrorCode, what: string): void {
    const fault = (this.fault = this.#error(code, what));
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
    this.#endDial?.();
    for (const settle of this.#waiting.values()) settle(fault);
  }

  #receive(data: unknown): void {
    this.#framesHeard++;
    let frame;
    try {
      const usable = data instanceof ArrayBuffer && data.byteLength <= MAX_ISSUER_FRAME;
      frame = usable ? decodeFrame(new Uint8Array(data)) : undefined;
    } catch {
      frame = undefined;
    }
    if (frame?.type === 'greeting' && this.dialling) {
      this.#greeted(frame);
    } else if ((frame?.type === 'reply' || frame?.type === 'failure') && this.ready) {
      this.#waiting.get(frame.id)?.(frame);
    } else {
      this.drop('misbehaviour', 'sent a frame that this version cannot read');
    }
  }

  #greeted({ issuer, committee, time }: GreetingFrame): void {
    if (issuer !== this.issuer || !equalBytes(committee, this.committee)) {
      this.drop('invalid-committee', 'is not the one in this committee file; get the current file');
      return;
    }
    this.clockOffset = Math.min(time, 2 ** 40) - Date.now() / 1000;
    this.fault = undefined;
    this.#endDial?.();
  }

  #error(code: ErrorCode, what: string, cause?: unknown): QuorateError {
    return new QuorateError(code, `Issuer ${this.issuer} ${what}.`, { issuer: this.issuer, cause });
  }
}

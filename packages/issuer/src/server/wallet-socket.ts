import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTick } from 'node:timers/promises';

import { decodeFrame, encodeFrame, type RequestFrame } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import type { WebSocket } from 'ws';

import { BusyError, hasCode } from '../errors.js';
import type { BufferBudget } from './buffer-budget.js';
import type { Capacity, Client, LimitCause } from './capacity.js';
import { FlowControl } from './flow-control.js';
import type { ActiveRequest, RequestHandler } from './handler.js';

const PROTOCOL_ERROR = 1002;
const TRY_AGAIN_LATER = 1013;
/** What a wallet that is over a limit is told to wait, in milliseconds. */
const LIMIT_WAIT = 1_000;
/** A greeting may have misled a wallet about the time, once either clock has moved this far. */
const GREETING_AGE = 10_000;

export const BUSY_REASONS: Readonly<Record<LimitCause, string>> = {
  connections: 'it has too many connections.',
  rate: 'this address asks too often.',
  'in-flight': 'it has too many requests open.',
  closing: 'it is shutting down.',
};

/** What the sockets of one server share. */
export interface ServerContext {
  handler: RequestHandler;
  capacity: Capacity;
  budget: BufferBudget;
}

/** Greets a wallet and answers its requests. A bad frame closes this socket and nothing else. */
export class WalletSocket {
  readonly #flow: FlowControl;
  readonly #closed = new AbortController();
  /** Each request in flight, with its id. */
  readonly #running = new Map<AbortController, number>();
  #greetedAt = 0;
  /** When the wallet has been told to come back, by `performance.now()`. */
  #returnAt = -Infinity;

  constructor(
    socket: WebSocket,
    stream: Duplex,
    private readonly client: Client,
    private readonly context: ServerContext,
  ) {
    this.#flow = new FlowControl(socket, stream, client.limits, context.budget, {
      message: (bytes, isBinary) => this.#receive(bytes, isBinary),
      fault: (cause) => context.handler.onEvent({ type: 'turned-away', cause }),
    });
    setMaxListeners(0, this.#closed.signal);
    socket.on('close', () => {
      const reason = new QuorateError('closed', 'the wallet left.');
      for (const each of [this.#closed, ...this.#running.keys()]) each.abort(reason);
    });
  }

  get hasUnsent(): boolean {
    return this.#flow.hasUnsent;
  }

  greet(): void {
    const greeting = this.context.handler.greeting();
    if (!greeting) return this.#flow.close(TRY_AGAIN_LATER, 'This issuer has no keys yet.');
    this.#greetedAt = Date.now();
    const time = Math.floor(this.#greetedAt / 1000);
    this.#flow.send(encodeFrame({ type: 'greeting', ...greeting, time }));
  }

  #receive(bytes: Buffer, isBinary: boolean): void {
    const frame = isBinary ? readRequest(bytes) : undefined;
    if (!frame)
      return this.#flow.close(PROTOCOL_ERROR, 'Not a request frame of this version.', 'bad-frame');
    if (frame.type === 'request' && frame.request.length === 0) return this.#cancel(frame.id);
    const { capacity, handler } = this.context;
    const { length } = bytes;
    const cause = capacity.takeRequest(this.client, length, this.#running.size);
    if (cause) {
      const busy = { code: 'busy', reason: BUSY_REASONS[cause], wait: LIMIT_WAIT } as const;
      this.#flow.send(encodeFrame({ type: 'failure', id: frame.id, blamed: [], ...busy }));
      this.#flow.countUselessFrame();
      if (cause === 'in-flight') handler.withdraw?.(frame);
      return handler.onEvent({ type: 'turned-away', cause });
    }
    const busy = handler.refuseIfBusy?.(frame);
    if (busy) {
      capacity.releaseRequest(this.client, length);
      return this.#fail(frame.id, busy);
    }
    const abandon = new AbortController();
    this.#running.set(abandon, frame.id);
    // The place is kept while the work runs, even if the wallet has left.
    void this.#answer({ ...frame, abandoned: abandon.signal }).finally(() => {
      this.#running.delete(abandon);
      capacity.releaseRequest(this.client, length);
    });
  }

  #cancel(id: number): void {
    const [found] =
      [...this.#running].find(([{ signal }, own]) => own === id && !signal.aborted) ?? [];
    if (found) found.abort(new QuorateError('closed', 'the wallet took the request back.'));
    else this.#flow.countUselessFrame();
  }

  async #answer(frame: ActiveRequest): Promise<void> {
    try {
      const reply = await this.context.handler.answer(frame, this.#closed.signal);
      this.#flow.send(encodeFrame({ type: 'reply', id: frame.id, reply }));
    } catch (error) {
      // If a change of epoch is the cause, the wallet must have the new greeting first.
      await nextTick();
      if (frame.abandoned.aborted) return;
      if (hasCode(error, 'expired') && Math.abs(Date.now() - this.#greetedAt) > GREETING_AGE)
        this.greet();
      this.#fail(frame.id, error);
    }
  }

  #fail(id: number, error: unknown): void {
    const { code, message, issuer, issuers } =
      error instanceof QuorateError ? error : new QuorateError('internal', 'it failed.');
    const blamed = issuers ?? (issuer === undefined ? [] : [issuer]);
    const wait = error instanceof BusyError ? this.#waitAfter(error) : undefined;
    this.#flow.send(encodeFrame({ type: 'failure', id, code, reason: message, blamed, wait }));
  }

  /** A socket holds one place in line, so that its flood of requests lengthens nobody's wait. */
  #waitAfter(busy: BusyError): number {
    const now = performance.now();
    if (this.#returnAt <= now) this.#returnAt = now + busy.reserveRetry();
    return this.#returnAt - now;
  }
}

function readRequest(bytes: Buffer): RequestFrame | undefined {
  try {
    const frame = decodeFrame(bytes);
    return 'request' in frame ? frame : undefined;
  } catch {
    return undefined;
  }
}

import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

import {
  decodeFrame,
  encodeFrame,
  QuorateError,
  type FailureFrame,
  type RequestFrame,
} from '@quorate/sdk/internal';
import type { WebSocket } from 'ws';

import type { Backlog } from './backlog.js';
import type { Capacity, Client, Shortage } from './capacity.js';
import type { Desk } from './desk.js';
import { Flow } from './flow.js';

const PROTOCOL_ERROR = 1002;
const TRY_AGAIN_LATER = 1013;

export const SHORTAGES: Readonly<Record<Shortage, string>> = {
  connections: 'it has too many connections.',
  rate: 'this address asks too often.',
  'in-flight': 'it has too many requests open.',
  closing: 'it is shutting down.',
};

/** What the sockets of one server share. */
export interface Reception {
  desk: Desk;
  capacity: Capacity;
  backlog: Backlog;
}

/** Greets a wallet and answers its requests. A bad frame closes this socket and nothing else. */
export class WalletSocket {
  readonly #client: Client;
  readonly #reception: Reception;
  readonly #flow: Flow;
  readonly #gone = new AbortController();
  #running = 0;

  constructor(socket: WebSocket, stream: Duplex, client: Client, reception: Reception) {
    this.#client = client;
    this.#reception = reception;
    this.#flow = new Flow(socket, stream, client.limits, reception.backlog, {
      message: (bytes, isBinary) => this.#receive(bytes, isBinary),
      fault: (cause) => reception.desk.onEvent({ type: 'turned-away', cause }),
    });
    setMaxListeners(0, this.#gone.signal);
    socket.on('close', () => this.#gone.abort(new QuorateError('closed', 'the wallet left.')));
  }

  get hasUnsent(): boolean {
    return this.#flow.hasUnsent;
  }

  greet(): void {
    const greeting = this.#reception.desk.greeting();
    if (!greeting) return this.#flow.close(TRY_AGAIN_LATER, 'This issuer has no keys yet.');
    const time = Math.floor(Date.now() / 1000);
    this.#flow.send(encodeFrame({ type: 'greeting', ...greeting, time }));
  }

  #receive(bytes: Buffer, isBinary: boolean): void {
    const frame = isBinary ? readRequest(bytes) : undefined;
    if (!frame)
      return this.#flow.close(PROTOCOL_ERROR, 'Not a request frame of this version.', 'bad-frame');
    const { capacity, desk } = this.#reception;
    const { length } = bytes;
    const cause = capacity.takeRequest(this.#client, length, this.#running);
    if (cause) {
      const reason = SHORTAGES[cause];
      const busy = encodeFrame({ type: 'failure', id: frame.id, code: 'busy', reason, blamed: [] });
      this.#flow.send(busy);
      this.#flow.waste();
      if (cause === 'in-flight') desk.decline?.(frame);
      return desk.onEvent({ type: 'turned-away', cause });
    }
    this.#running++;
    // The place is kept while the work runs, even if the wallet has left.
    void this.#answer(frame).finally(() => {
      this.#running--;
      capacity.releaseRequest(this.#client, length);
    });
  }

  async #answer(frame: RequestFrame): Promise<void> {
    try {
      const reply = await this.#reception.desk.answer(frame, this.#gone.signal);
      this.#flow.send(encodeFrame({ type: 'reply', id: frame.id, reply }));
    } catch (error) {
      // If a change of epoch is the cause, the wallet must have the new greeting first.
      await nextTurn();
      this.#flow.send(encodeFrame(failureFrame(frame.id, error)));
    }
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

function failureFrame(id: number, error: unknown): FailureFrame {
  const { code, message, issuer, issuers } =
    error instanceof QuorateError ? error : new QuorateError('internal', 'it failed.');
  const blamed = issuers ?? (issuer === undefined ? [] : [issuer]);
  return { type: 'failure', id, code, reason: message, blamed };
}

import { setMaxListeners } from 'node:events';

import {
  decodeFrame,
  encodeFrame,
  QuorateError,
  type FailureFrame,
  type Frame,
  type RequestFrame,
} from '@quorate/sdk/internal';
import type { RawData, WebSocket } from 'ws';

import type { Enrolments } from './signing/enrolments.js';
import type { Greetings } from './signing/greetings.js';
import { unixTime, type SigningService } from './signing/service.js';

const HEARTBEAT = 20_000;
/** Per socket, so that one wallet cannot take all of the issuer's sessions. */
const MAX_RUNNING = 128;
/** A wallet that leaves this much unread is cut off. */
const MAX_UNSENT_BYTES = 4 * 2 ** 20;

export interface Reception {
  issuer: number;
  /** The digest of the committee certificate. */
  committee: Uint8Array;
  service: SigningService;
  enrolments: Enrolments;
  greetings: Greetings;
}

/** Greets a wallet and answers its requests. A bad frame closes this socket and nothing else. */
export function serveWallet(socket: WebSocket, reception: Reception): void {
  const { issuer, committee } = reception;
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  const send = (frame: Frame): void => {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket.send(encodeFrame(frame));
  };

  let heard = true;
  const heartbeat = setInterval(() => {
    if (heard) socket.ping();
    else socket.terminate();
    heard = false;
  }, HEARTBEAT);
  socket.on('pong', () => (heard = true));
  socket.on('close', () => {
    clearInterval(heartbeat);
    gone.abort(new QuorateError('closed', 'the wallet left.'));
  });

  let running = 0;
  socket.on('message', (data, isBinary) => {
    if (socket.readyState !== socket.OPEN) return;
    const frame = isBinary ? readRequest(data) : undefined;
    if (!frame) {
      socket.close(1002, 'Not a request frame of this version.');
      return;
    }
    if (running >= MAX_RUNNING) {
      send(
        failureFrame(frame.id, new QuorateError('busy', 'this socket has too many requests open.')),
      );
      return;
    }
    running++;
    answer(frame, reception, gone.signal)
      .then(
        (reply) => send({ type: 'reply', id: frame.id, reply }),
        (error: unknown) => send(failureFrame(frame.id, error)),
      )
      .catch(() => socket.terminate())
      .finally(() => running--);
  });
  send({ type: 'greeting', issuer, committee, time: unixTime() });
}

function answer(
  { type, request, patience }: RequestFrame,
  { service, enrolments, greetings }: Reception,
  gone: AbortSignal,
): Promise<Uint8Array> {
  switch (type) {
    case 'request':
      return service.answer(request, patience, gone);
    case 'enrolment':
      return enrolments.answer(request, gone);
    case 'offer':
      return greetings.offer(request, gone);
    case 'masked':
      return greetings.redeem(request, gone, (rest, take) =>
        service.answer(rest, patience, gone, take),
      );
  }
}

function readRequest(data: RawData): RequestFrame | undefined {
  try {
    const frame = decodeFrame(data as Buffer);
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

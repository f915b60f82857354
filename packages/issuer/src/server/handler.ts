import type { GreetingFrame, RequestFrame } from '@quorate/sdk/internal/protocol';
import type { WebSocket } from 'ws';

import type { BusyError } from '../errors.js';
import type { IssuerEvent } from '../types/events.js';

/** A request that the server has taken. */
export interface ActiveRequest extends RequestFrame {
  /** Aborts with a `QuorateError` when the wallet takes the request back, or leaves. */
  abandoned: AbortSignal;
}

/** The node, as the server sees it. */
export interface RequestHandler {
  /** Nothing while the node has no certificate. */
  greeting(): Omit<GreetingFrame, 'type' | 'time'> | undefined;
  /** `socketClosed` is one per socket, and aborts with a `QuorateError`. */
  answer(frame: ActiveRequest, socketClosed: AbortSignal): Promise<Uint8Array>;
  /** Is asked before `answer`, and gives the refusal if the node has too much work. */
  refuseIfBusy?(frame: RequestFrame): BusyError | undefined;
  /** Hears of a request that was within its sender's rate, but found no room. */
  withdraw?(frame: RequestFrame): void;
  /** Gives the file at `/revocation/` and this name, if there is one. */
  revocationFile(name: string): Promise<Uint8Array | undefined>;
  /** Takes over a socket, and with it the task of bounding those that never authenticate. */
  peer(route: 'peer' | 'ceremony', socket: WebSocket): void;
  onEvent(event: IssuerEvent): void;
}

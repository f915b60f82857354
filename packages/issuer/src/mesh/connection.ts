import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { messageOf } from '@quorate/sdk/internal/node';
import type { WebSocket } from 'ws';

import { hasCode } from '../errors.js';
import type { WasmInstance } from '../wasm.js';

/** Closes a socket whose handshake is of a version that this release cannot read. */
export const OTHER_VERSION_CLOSE = 4426;

/** A socket and the Noise state behind it. Whatever goes wrong with either closes both, once. */
export class Connection {
  /** The handle of the handshake and later of the channel; 0 while there is neither. */
  handle = 0;
  /** Whether it closed because the peer runs a newer release. */
  isNewer = false;
  /** The next step. If it throws, the connection closes. */
  onFrame: (frame: Uint8Array) => void = () => this.close('The peer spoke out of turn.');
  closed = false;
  /** Runs until a channel takes the connection over. */
  readonly handshakeTimer: NodeJS.Timeout;

  constructor(
    readonly instance: WasmInstance,
    private readonly socket: WebSocket,
    timeout: number,
    public onClose: (reason: string) => void,
  ) {
    this.handshakeTimer = setTimeout(() => this.close('The handshake took too long.'), timeout);
    socket.binaryType = 'nodebuffer';
    socket.on('message', (frame: Buffer, isBinary: boolean) => {
      if (!isBinary) this.close('The peer sent a text frame.');
      if (frame.length > MAX_PEER_FRAME) this.close('The peer sent an oversized frame.');
      this.attempt(() => this.onFrame(frame));
    });
    socket.on('error', (error) => this.close(error));
    socket.on('close', () => this.close('The connection was closed.'));
  }

  /** The bytes that were sent and that the system has not yet taken. */
  get buffered(): number {
    return this.socket.bufferedAmount;
  }

  /** Runs `step` unless the connection is closed, and closes it if `step` throws. */
  attempt(step: () => void): void {
    if (this.closed) return;
    try {
      step();
    } catch (error) {
      this.close(error);
    }
  }

  send(frame: Uint8Array): void {
    this.socket.send(frame, { binary: true, compress: false });
  }

  /** There is no closing handshake, since a faulty peer could draw it out. */
  close(cause: unknown): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.handshakeTimer);
    this.isNewer = hasCode(cause, 'unsupported-version');
    if (this.isNewer && this.handle === 0) this.socket.close(OTHER_VERSION_CLOSE);
    this.socket.terminate();
    this.instance.call('release', this.handle);
    this.onClose(messageOf(cause));
  }
}

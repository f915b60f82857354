import type { WebSocket } from 'ws';

import type { WasmInstance } from '../wasm.js';
import { describe } from '../errors.js';
import { MAX_PEER_FRAME } from './limits.js';

/** A socket and the Noise state behind it. Whatever goes wrong with either closes both, once. */
export class Connection {
  readonly instance: WasmInstance;
  /** The handle of the handshake and later of the channel; 0 while there is neither. */
  handle = 0;
  /** The next step. If it throws, the connection closes. */
  onFrame: (frame: Uint8Array) => void = () => {
    this.close('The peer spoke out of turn.');
  };
  onClose: (reason: string) => void;

  readonly #socket: WebSocket;
  #closed = false;

  constructor(instance: WasmInstance, socket: WebSocket, onClose: (reason: string) => void) {
    this.instance = instance;
    this.onClose = onClose;
    this.#socket = socket;
    socket.binaryType = 'nodebuffer';
    socket.on('message', (frame: Buffer, isBinary: boolean) => {
      if (!isBinary) this.close('The peer sent a text frame.');
      if (frame.length > MAX_PEER_FRAME) this.close('The peer sent an oversized frame.');
      this.attempt(() => {
        this.onFrame(frame);
      });
    });
    socket.on('error', (error) => {
      this.close(describe(error));
    });
    socket.on('close', () => {
      this.close('The connection was closed.');
    });
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** The bytes that were sent and that the system has not yet taken. */
  get buffered(): number {
    return this.#socket.bufferedAmount;
  }

  /** Runs `step` unless the connection is closed, and closes it if `step` throws. */
  attempt(step: () => void): void {
    if (this.#closed) return;
    try {
      step();
    } catch (error) {
      this.close(describe(error));
    }
  }

  send(frame: Uint8Array): void {
    this.#socket.send(frame, { binary: true, compress: false });
  }

  /** There is no closing handshake, since a faulty peer could draw it out. */
  close(reason: string): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#socket.terminate();
    this.instance.call('release', this.handle);
    this.onClose(reason);
  }
}

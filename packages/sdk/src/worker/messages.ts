// What a page and its worker say to each other. Both come from one release, so this may change.

import { QuorateError, type ErrorCode } from '../runtime/errors.js';

/** The modules that a worker runs. */
export const MODULES = ['credentials', 'vault', 'adaptor', 'falcon'] as const;

export type Task =
  | { quorate: 'load'; wasm: string; crc32: number; module: WebAssembly.Module }
  | {
      quorate: 'call';
      wasm: string;
      binding: string;
      encoding: Uint8Array<ArrayBuffer>;
    };

/** Cloning an error would drop its class and fields. */
interface Failure {
  code: ErrorCode;
  message: string;
  cause: string | undefined;
}

/** The field `quorate` tells these from the app's own messages. */
export type Message =
  | { quorate: 'hello' | 'ready' }
  | (Task & { id: number })
  | { quorate: 'result'; id: number; answer: Uint8Array | undefined }
  | { quorate: 'failure'; id: number; failure: Failure };

/** One end of a channel: a worker, a worker's global scope or a port, of the web or of Node. */
export interface WorkerPort {
  /** Sends a message to the other end. */
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
}

/** Node's objects are emitters, which pass a message itself, and the web's pass an event. */
interface Source {
  on?(type: string, listener: (value: unknown) => void): unknown;
  addEventListener?(type: string, listener: (event: { data?: unknown }) => void): void;
}

export function isPort(value: unknown): value is WorkerPort {
  const port = value as (Partial<WorkerPort> & Source) | null | undefined;
  return typeof port?.postMessage === 'function' && !!(port.on ?? port.addEventListener);
}

export function listen(port: WorkerPort, type: string, listener: (value: unknown) => void): void {
  const source = port as Source;
  if (source.on) source.on(type, listener);
  else source.addEventListener?.(type, (event) => listener(event.data ?? event));
}

export function onMessage(port: WorkerPort, listener: (message: Message) => void): void {
  listen(port, 'message', (value) => {
    if (typeof value === 'object' && value !== null && 'quorate' in value)
      listener(value as Message);
  });
}

/** Moves the buffer of `owned` to the other thread, so that this one keeps no copy. */
export function send(port: WorkerPort, message: Message, owned?: Uint8Array): void {
  port.postMessage(message, owned ? [owned.buffer as ArrayBuffer] : []);
}

export function toFailure(error: unknown): Failure {
  const { code, message, cause } =
    error instanceof QuorateError
      ? error
      : new QuorateError('internal', 'The worker failed. Please report this.', { cause: error });
  return { code, message, cause: cause instanceof Error ? cause.message : undefined };
}

export function fromFailure({ code, message, cause }: Failure): QuorateError {
  return new QuorateError(code, message, { cause: cause && new Error(cause) });
}

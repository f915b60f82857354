// The program of a worker thread: one instance of the bindings, called by message.

import { parentPort, workerData, type MessagePort } from 'node:worker_threads';

import type { QuorateError } from '@quorate/sdk/internal';

import { issuerArea } from '../engine.js';
import type { Call, Return } from './thread.js';

const port = parentPort as MessagePort;
await issuerArea.init(workerData as WebAssembly.Module | undefined);
const engine = await issuerArea.shared();

port.on('message', (call: Call | undefined) => {
  if (!call) return port.close();
  const [name, args] = call;
  try {
    const value: unknown = engine.call(name, ...(args as never));
    port.postMessage(
      { value } satisfies Return,
      value instanceof Uint8Array ? [value.buffer as ArrayBuffer] : [],
    );
  } catch (error) {
    const { code, message, issuer } = error as QuorateError;
    port.postMessage({ code, message, issuer } satisfies Return);
  } finally {
    for (const arg of args) if (arg instanceof Uint8Array) arg.fill(0);
  }
});
port.postMessage('ready');

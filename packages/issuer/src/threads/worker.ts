// The program of a worker thread: one instance of the bindings, called by message.

import { parentPort, workerData, type MessagePort } from 'node:worker_threads';

import type { QuorateError } from '@quorate/sdk/internal/runtime';

import { issuerModule } from '../wasm.js';
import type { Call, Return } from './thread.js';

const port = parentPort as MessagePort;
await issuerModule.init(workerData as WebAssembly.Module | undefined);
const instance = await issuerModule.shared();

port.on('message', (call: Call | undefined) => {
  if (!call) return port.close();
  const [name, args] = call;
  try {
    const value: unknown = instance.call(name, ...(args as never));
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

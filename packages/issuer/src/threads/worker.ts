// The program of a worker thread: one instance of the bindings, called by message.

import { parentPort, workerData, type MessagePort } from 'node:worker_threads';

import type { QuorateError } from '@quorate/sdk/internal/runtime';

import { issuerModule } from '../wasm.js';
import type { Invocation, Return } from './thread.js';

const port = parentPort as MessagePort;
await issuerModule.init(workerData as WebAssembly.Module | undefined);
const instance = await issuerModule.shared();

port.on('message', (call: Invocation | undefined) => {
  if (!call) return port.close();
  try {
    const answer = instance.invoke(...call);
    port.postMessage(answer satisfies Return, [answer.buffer as ArrayBuffer]);
  } catch (error) {
    const { code, message } = error as QuorateError;
    port.postMessage({ code, message } satisfies Return);
  }
});
port.postMessage('ready');

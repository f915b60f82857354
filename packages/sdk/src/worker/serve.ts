// The worker's side. It holds each module's glue, and gets the compiled binary from the page.

import { invalid, QuorateError } from '../runtime/errors.js';
import { glue as adaptor } from '../generated/adaptor-glue.js';
import { glue as credentials } from '../generated/credentials-glue.js';
import { glue as falcon } from '../generated/falcon-glue.js';
import { glue as vault } from '../generated/vault-glue.js';
import { WasmModule } from '../runtime/module.js';
import type { Bindings } from '../runtime/codec.js';
import type { GlueFactory } from '../runtime/instance.js';
import {
  isPort,
  onMessage,
  send,
  toFailure,
  type MODULES,
  type Task,
  type WorkerPort,
} from './messages.js';

type Glue = { crc32: number; createGlue: GlueFactory };

/**
 * Does the cryptography of the page that passes this worker to `useWorker`. Call it once, in the
 * worker's script. The app may exchange messages of its own with the same worker.
 *
 * @param port Where the page's messages arrive: this worker's own port unless given.
 * @throws `invalid-argument` outside a worker.
 */
export function serveWorker(port: WorkerPort | undefined = ownPort()): void {
  if (!isPort(port))
    throw invalid("Call serveWorker() in the worker's script, and useWorker() on the page.");
  const modules = new Map<string, WasmModule<Bindings>>();
  onMessage(port, (message) => {
    if (message.quorate === 'hello') send(port, { quorate: 'ready' });
    if (message.quorate !== 'load' && message.quorate !== 'call') return;
    const { id } = message;
    runTask(message, modules).then(
      (answer) => send(port, { quorate: 'result', id, answer }, answer),
      (error) => send(port, { quorate: 'failure', id, failure: toFailure(error) }),
    );
  });
  // The page's `hello` is lost if this script awaited anything before now.
  send(port, { quorate: 'ready' });
}

function ownPort(): WorkerPort | undefined {
  if ('DedicatedWorkerGlobalScope' in globalThis) return globalThis as unknown as WorkerPort;
  return globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort ?? undefined;
}

async function runTask(
  task: Task,
  modules: Map<string, WasmModule<Bindings>>,
): Promise<Uint8Array | undefined> {
  if (task.quorate === 'call') {
    const wasm = modules.get(task.wasm) as WasmModule<Bindings>;
    return wasm.invoke(task.binding, task.encoding);
  }
  // The page encodes and decodes, so no codecs are needed here.
  const wasm = new WasmModule({ name: task.wasm, binary: '', ...glueFor(task) }, {});
  await wasm.init(task.module);
  return void modules.set(task.wasm, wasm);
}

function glueFor({ wasm, crc32 }: { wasm: string; crc32: number }): Glue {
  const glues: Record<(typeof MODULES)[number], Glue> = { credentials, vault, adaptor, falcon };
  const glue = (glues as Partial<Record<string, Glue>>)[wasm];
  if (glue?.crc32 === crc32) return glue;
  const message =
    'The page and its worker hold different releases of Quorate. Build them together, and reload the page.';
  throw new QuorateError('worker-failed', message);
}

import { invalid } from '../runtime/errors.js';
import { remotes, startedHere } from '../runtime/remote.js';
import { WorkerClient } from './client.js';
import { MODULES, isPort, type WorkerPort } from './messages.js';

/**
 * Moves the SDK's cryptography into a worker whose script calls `serveWorker`. Call it once, before
 * any other call, `init` included. If the worker does not load or stops answering, calls fail with
 * `worker-failed`; one that never answered may then be replaced by calling this again.
 *
 * @param worker A `Worker` of the browser or of `node:worker_threads`. The app keeps owning it.
 * @throws `invalid-argument` if the SDK has already run on this thread or has a worker.
 */
export function useWorker(worker: WorkerPort): void {
  if (!isPort(worker)) throw invalid('useWorker takes a Worker.');
  if (MODULES.some((wasm) => startedHere.has(wasm)))
    throw invalid('The SDK already runs on this thread. Call useWorker before any other call.');
  const current = remotes.get(MODULES[0]);
  if (current instanceof WorkerClient && !current.replaceable)
    throw invalid('The SDK already has a worker. Call useWorker once.');
  const client = new WorkerClient(worker);
  for (const wasm of MODULES) remotes.set(wasm, client);
}

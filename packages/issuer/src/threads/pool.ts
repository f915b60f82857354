import { issuerModule, type WasmInstance } from '../wasm.js';
import { inlineThread, WorkerThread, type Thread } from './thread.js';

/** Starts `count` workers, or for 0 one stand-in on `instance`. */
export async function startThreads(count: number, instance: WasmInstance): Promise<Thread[]> {
  if (count === 0) return [inlineThread(instance)];
  const module = await issuerModule.module();
  const results = await Promise.allSettled(
    Array.from({ length: count }, () => WorkerThread.start(module)),
  );
  const threads = results.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );
  const failure = results.find((result) => result.status === 'rejected');
  if (!failure) return threads;
  await Promise.all(threads.map((thread) => thread.close()));
  throw failure.reason;
}

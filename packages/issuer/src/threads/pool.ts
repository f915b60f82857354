import { issuerArea, type Engine } from '../engine.js';
import { inlineThread, WorkerThread, type Thread } from './thread.js';

/** Starts `count` workers, or for 0 one stand-in on `engine`. */
export async function startThreads(count: number, engine: Engine): Promise<Thread[]> {
  if (count === 0) return [inlineThread(engine)];
  const module = await issuerArea.module();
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

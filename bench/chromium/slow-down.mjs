// Slows a whole browser by pausing its processes. Chromium's own throttling reaches only a page's
// main thread, and the wallet's cryptography runs in a worker.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const RUN_MS = 2;

/** Runs `work` while a browser that Playwright launched gets one part in `factor` of the time. */
export async function slowed(browser, factor, work) {
  if (factor === 1) return work();
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  // Playwright gives the browser a process group of its own.
  const { id } = processInfo.find(({ type }) => type === 'browser');
  const groupOf = (pid) => Number(execFileSync('ps', ['-o', 'pgid=', '-p', String(pid)]));
  const group = groupOf(id);
  if (!(group > 1) || group === groupOf(process.pid))
    throw new Error('The browser has no process group of its own.');
  const done = new Int32Array(new SharedArrayBuffer(4));
  const pauser = new Worker(new URL(import.meta.url), { workerData: { group, factor, done } });
  const exited = once(pauser, 'exit');
  try {
    return await work();
  } finally {
    Atomics.store(done, 0, 1);
    await exited;
  }
}

if (!isMainThread) {
  const { group, factor, done } = workerData;
  while (Atomics.load(done, 0) === 0) {
    const start = performance.now();
    Atomics.wait(done, 0, 0, RUN_MS);
    process.kill(-group, 'SIGSTOP');
    // By the time that it really had, since this thread may wake late.
    Atomics.wait(done, 0, 0, (factor - 1) * (performance.now() - start));
    process.kill(-group, 'SIGCONT');
  }
}

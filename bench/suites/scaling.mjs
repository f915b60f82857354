// How time and WebAssembly memory grow with the number of messages, and with the number of calls.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

import * as bbs from '@quorate/sdk/bbs';

import { round } from '../support/bbs-round.mjs';
import { OURS } from '../support/harness.mjs';

const COUNTS = [10, 100, 300, 1000];
const CALLS = [0, 200, 1000, 2000, 5000, 10_000];

export const packages = [];

/** Runs a job of support/bbs-memory.mjs. */
async function memoryAfter(job, steps) {
  const worker = new Worker(new URL('../support/bbs-memory.mjs', import.meta.url), {
    workerData: { job, steps },
    env: { ...process.env, QUORATE_BACKEND: 'wasm' },
  });
  const [sizes] = await once(worker, 'message');
  return sizes;
}

/** A contender that times one round of all four calls, and reports `figures` beside that. */
function rounds(keys, count, figures) {
  return async () => {
    const { times } = await round(bbs, keys, count);
    return { ms: Object.values(times).reduce((sum, ms) => sum + ms), ...times, ...figures };
  };
}

export const cases = [
  {
    name: 'scaling: our four calls on 1,000 messages, against fewer',
    // Ten times the messages may take ten times the time and memory, and a tenth more for noise.
    targets: [
      { against: '100 messages', atMost: 11 },
      { figure: 'timesMemoryOf100', atMost: 10 },
    ],
    async prepare() {
      const sizes = await memoryAfter('messages', COUNTS);
      const keys = await bbs.generateKeyPair();
      const contender = (count, index) => {
        const memoryMB = sizes[index];
        if (count < 1000) return [`${count} messages`, rounds(keys, count, { memoryMB })];
        const timesMemoryOf100 = memoryMB / sizes[COUNTS.indexOf(100)];
        return [OURS, rounds(keys, count, { memoryMB, timesMemoryOf100 })];
      };
      return Object.fromEntries(COUNTS.map(contender));
    },
  },
  {
    name: 'memory over 10,000 mixed calls',
    onRequest: true,
    async measure() {
      const sizes = await memoryAfter('calls', CALLS);
      return CALLS.map((calls, index) => ({ calls, memoryMB: sizes[index] }));
    },
  },
];

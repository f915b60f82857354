// How many presentations with an age proof one process verifies in a second.

import { summarise } from '../support/harness.mjs';
import { startProcess } from '../support/processes.mjs';

export const packages = [];

const ANSWERS = 96;
const AT_ONCE = 32;
const WARM_UP_ROUNDS = 2;
const ROUNDS = 7;
const LEAD = 'over version 1';

/** Answers in both versions of the proof, and what the verifier stored of their requests. */
async function prepareAnswers() {
  const { origin, plainCard, preparePresentation } = await import('../support/presentation.mjs');
  const [card, stored, answers] = [await plainCard(), [], { 1: [], 2: [] }];
  const store = { add: async (key, text) => void stored.push([key, text]) };
  for (const [version, list] of Object.entries(answers)) {
    const library = preparePresentation(card, { store, released: version === '1' });
    while (list.length < ANSWERS) {
      const request = await library.request();
      list.push({ request, presentation: await library.present(request) });
    }
  }
  return { origin, file: card.file, stored, answers };
}

let prepared;

async function measure(backend) {
  const setting = await (prepared ??= prepareAnswers());
  const start = (threads) =>
    startProcess('verifier-process.mjs', {
      QUORATE_BACKEND: backend,
      QUORATE_VERIFIER_THREADS: threads,
    });
  const [alone, pooled] = [start('0'), start('')];
  const ways = [
    { site: alone, version: 1, atOnce: 1 },
    { site: pooled, version: 1, atOnce: AT_ONCE },
    { site: alone, version: 2, atOnce: 1 },
    { site: pooled, version: 2, atOnce: AT_ONCE },
  ].map((way) => ({ ...way, samples: [] }));
  try {
    await Promise.all([alone.ask(setting), pooled.ask(setting)]);
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++)
      for (const { site, samples, ...way } of ways) samples.push(await site.ask(way));
  } finally {
    await Promise.all([alone.stop(), pooled.stop()]);
  }
  const medians = ways.map(({ samples }) => summarise(samples.slice(WARM_UP_ROUNDS)));
  const rates = medians.map(({ perSecond }) => perSecond);
  return ways.map(({ version, atOnce }, k) => ({
    'proof version': version,
    'calls at once': atOnce,
    'CPU ms each': medians[k].cpuMs,
    'a second': rates[k],
    'over one at a time': rates[k] / rates[k - (k % 2)],
    [LEAD]: rates[k] / rates[0],
  }));
}

export const cases = Object.entries({ WebAssembly: 'wasm', native: 'native' }).map(
  ([name, backend]) => ({
    name: `busy site, ${name}`,
    onRequest: true,
    targets: [{ figure: LEAD, atLeast: 3 }],
    measure: () => measure(backend),
  }),
);

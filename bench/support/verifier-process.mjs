// A site's process, for suites/busy.mjs. Each message has it verify the same answers once more.

import { once } from 'node:events';

import { memoryRequestStore, Verifier } from '@quorate/sdk';

import { cpuTime } from './harness.mjs';
import { attributes } from './id-card.mjs';

process.on('disconnect', () => process.exit());

const [{ origin, file, stored, answers }] = await once(process, 'message');
const store = memoryRequestStore();
const verifier = new Verifier({ origin, trust: [file], store });

async function verifyAll({ version, atOnce }) {
  for (const [key, text] of stored) await store.add(key, text, Date.now() + 600_000);
  const queue = answers[version].values();
  const visitor = async () => {
    for (const { presentation, request } of queue) {
      const verified = await verifier.verify(presentation, { request });
      if (verified.attributes.name !== attributes.name) throw new Error('A result is wrong.');
    }
  };
  const [start, used, { length }] = [performance.now(), cpuTime(), answers[version]];
  await Promise.all(Array.from({ length: atOnce }, visitor));
  return {
    perSecond: (1000 * length) / (performance.now() - start),
    cpuMs: (cpuTime() - used) / length,
  };
}

process.on('message', async (round) => process.send(await verifyAll(round)));
process.send({});

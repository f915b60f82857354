// `QUORATE_SEEDS=1-2000 npm test -- simulation` runs those seeds in place of the quick sample.

import { expect, test, vi } from 'vitest';

import * as reveal from '../src/engine/decide/reveal.js';
import * as merge from '../src/recovery/merge.js';
import { useFakeClock } from './support/memory-world.js';
import { simulate } from './support/simulation.js';

const [first, last = first] = (process.env.QUORATE_SEEDS ?? '1-32').split('-').map(Number);
const seeds = (from, to) => Array.from({ length: to - from + 1 }, (_, k) => from + k);

useFakeClock();

test('no party that keeps its deadlines loses coins', { timeout: Infinity }, async () => {
  const [failures, ends, drops] = [[], {}, []];
  for (const seed of seeds(first, last)) {
    const result = await simulate(seed);
    if (result.losses.length > 0) failures.push(result);
    drops.push(...result.drops);
    for (const end of result.ends) ends[end] = (ends[end] ?? 0) + 1;
  }
  if (process.env.QUORATE_SEEDS)
    console.log('Legs of honest parties:', ends, 'Dropped:', drops.join());
  expect(failures).toEqual([]);
  // An engine that never paid would lose nothing either.
  if (last - first > 30) expect(Math.min(ends.swapped, ends.refunded)).toBeGreaterThan(5);
  if (last - first > 30) expect(drops).toEqual(expect.arrayContaining(['funding', 'signing']));
});

// Each search starts at a seed that is known to find the fault, to keep it short.
test.for([
  ['stored claims are sent unchecked', reveal, 'isSecretOut', true, 756],
  ["a wallet keeps its own copy of a backup's swap", merge, 'isNewer', false, 6],
])('it finds a loss if %s', async ([, module, name, answer, start]) => {
  const spy = vi.spyOn(module, name).mockReturnValue(answer);
  const isLost = async (seed) =>
    (await simulate(seed, { dropsLegs: false })).losses.some((loss) => /lost/.test(loss));
  let seed = start;
  while (!(await isLost(seed))) expect(++seed).toBeLessThan(start + 200);
  spy.mockRestore();
  expect(await isLost(seed)).toBe(false);
});

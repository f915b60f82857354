import fc from 'fast-check';
import { expect, test } from 'vitest';

import { checkTiming, expectTiming, lockTicks, schedule } from '../src/protocol/timing.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const chains = fc.record({
  id: fc.constant('chain'),
  confirmations: fc.integer({ min: 1, max: 12 }),
  pace: fc.constantFrom(
    { block: 600, tick: 600, drift: 1.5 },
    { block: 150, tick: 150, drift: 1.25 },
    { block: 12, tick: 1, drift: 1 },
  ),
});
const upTo = (hours) => fc.integer({ min: 1, max: hours * 3600 });
const timings = fc.record({ lock: upTo(336), gap: upTo(96), margin: upTo(24) });
/** From -1 for the fastest that a chain may run to 1 for the slowest. */
const luck = fc.double({ min: -1, max: 1, noNaN: true });

function isAccepted(...terms) {
  try {
    checkTiming(...terms);
    return true;
  } catch (error) {
    expect(error).toEqual(failure('unsafe-terms'));
    return false;
  }
}

test('accepted times leave room for each step, however the chains drift', () => {
  fc.assert(
    fc.property(timings, chains, chains, luck, luck, (timing, early, late, ...lucks) => {
      fc.pre(isAccepted(timing, early, late));
      const [earlyRate, lateRate] = [early, late].map(({ pace }, k) => pace.drift ** lucks[k]);
      const ticks = lockTicks(timing, early, late);
      const earlyOpens = ticks.early * early.pace.tick * earlyRate;
      const lateOpens = ticks.late * late.pace.tick * lateRate;
      const earlyFinality = early.confirmations * early.pace.block * earlyRate;
      const lateFinality = late.confirmations * late.pace.block * lateRate;
      expect(lateOpens - earlyOpens).toBeGreaterThan(timing.gap);
      // A refund that loses its race, and then a claim, fit twice into the gap.
      expect(timing.gap).toBeGreaterThanOrEqual(2 * (earlyFinality + lateFinality));

      const { chooserPays, counterpartyPays, funded, reveal } = schedule(timing, early);
      const steps = [earlyOpens, chooserPays, counterpartyPays, funded, reveal, earlyFinality];
      expect(steps).toEqual([...new Set(steps)].sort((a, b) => b - a));
    }),
  );
});

test('each span is refused just below its bound', () => {
  const chain = { id: 'chain', confirmations: 6, pace: { block: 600, tick: 600, drift: 1.5 } };
  const least = { margin: 10_800, gap: 21_600, lock: 40_500 };
  checkTiming(least, chain, chain);
  for (const [name, seconds] of Object.entries(least)) {
    const check = () => checkTiming({ ...least, [name]: seconds - 1 }, chain, chain);
    expect(check).toThrow(failure('unsafe-terms', `A ${name} of`));
  }
});

test.each([
  { lock: 0 },
  { gap: 1.5 },
  { margin: '60' },
  { lock: 15 * 86_400 },
  { lock: NaN },
  { look: 1 },
])('%j is no timing', (timing) =>
  expect(() => expectTiming(timing)).toThrow(failure('invalid-argument')),
);

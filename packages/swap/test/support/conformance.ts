import { expect, test } from 'vitest';

import { driverChecks, type DriverHarness } from '../../src/testing.js';

/** Only the checks whose names match `skipped` may be skipped, and those must be. */
export function testDriver(harness: () => DriverHarness | Promise<DriverHarness>, skipped = /^$/) {
  for (const { name, run } of driverChecks)
    test(name, async () =>
      expect(await run(await harness())).toBe(skipped.test(name) ? 'skipped' : 'passed'),
    );
}

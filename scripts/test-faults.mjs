// Runs issuers through crashes, outages and load: `npm run test:faults -- [--short] [--seed N] [FILTER...]`.

import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

import { buildEverything } from './lib/packages.mjs';
import { main, runInstalled, step, Stop } from './lib/process.mjs';
import { setUp } from './lib/setup.mjs';

await main(async () => {
  const options = {
    short: { type: 'boolean', default: false },
    seed: { type: 'string', default: `${randomInt(1e9)}` },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!/^\d{1,9}$/.test(values.seed)) throw new Stop('--seed must be a number of 1 to 9 digits.');
  await setUp();
  await buildEverything();
  const form = values.short ? 'short' : 'full';
  step(`Running the ${form} fault tests with --seed ${values.seed}`);
  await runInstalled(
    'vitest',
    ['run', '--config', 'test/faults/vitest.config.ts', ...positionals],
    {
      env: { ...process.env, FAULTS_FORM: form, FAULTS_SEED: values.seed },
    },
  );
});

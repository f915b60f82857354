// Runs issuers through crashes, outages and load: `npm run test:faults -- [--short] [--seed N] [FILTER...]`.

import { randomInt } from 'node:crypto';

import { buildEverything } from './lib/packages.mjs';
import { runInstalled, step, Stop } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

const OPTIONS = {
  short: { type: 'boolean', default: false },
  seed: { type: 'string', default: `${randomInt(1e9)}` },
};

await script(async ({ values, positionals }) => {
  if (!/^\d{1,9}$/.test(values.seed)) throw new Stop('--seed must be a number of 1 to 9 digits.');
  await buildEverything();
  const form = values.short ? 'short' : 'full';
  step(`Running the ${form} fault tests with --seed ${values.seed}`);
  const config = ['--config', 'test/faults/vitest.config.ts'];
  const env = { ...process.env, FAULTS_FORM: form, FAULTS_SEED: values.seed };
  await runInstalled('vitest', ['run', ...config, ...positionals], { env });
}, OPTIONS);

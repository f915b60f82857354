import { join } from 'node:path';

import { defineConfig } from 'vitest/config';

import { folders } from './support/folders.js';

const dlc = join(folders.apps, 'node_modules/@quorate/sdk/dist/adaptor/dlc.js');

export default defineConfig({
  test: {
    globalSetup: 'test/consumers/support/setup.ts',
    // The SDK's own tests of the DLC vectors, on the optimised binary of its tarball.
    include: ['test/consumers/*.consumer.ts', 'packages/sdk/test/adaptor-dlc.test.ts'],
    alias: { '@quorate/sdk/adaptor/dlc': dlc },
    reporters: ['verbose'],
    maxWorkers: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

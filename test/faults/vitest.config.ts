import { defineConfig } from 'vitest/config';

const LOAD = 'test/faults/load.faults.ts';

export default defineConfig({
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    reporters: ['verbose'],
    setupFiles: 'test/support/cheap-keys.ts',
    env: { NODE_EXTRA_CA_CERTS: '' },
    maxWorkers: 3,
    testTimeout: 1_200_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 40 } },
    projects: [
      {
        extends: true,
        test: { name: 'faults', include: ['test/faults/*.faults.ts'], exclude: [LOAD] },
      },
      // Alone, since its 200 wallets share one thread and would starve beside other tests.
      { extends: true, test: { name: 'load', include: [LOAD], sequence: { groupOrder: 1 } } },
    ].map((project) => ({ ...project, root: process.cwd() })),
  },
});

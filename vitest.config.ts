import { availableParallelism } from 'node:os';

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Resolves `@quorate/*` to the sources, so that tests need no tsc build.
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    include: ['{packages,apps}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    // Many tests wait on sockets and timers, so even two cores keep three workers busy.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Resolves `@quorate/*` to the sources, so that tests need no tsc build.
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    include: ['{packages,apps}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});

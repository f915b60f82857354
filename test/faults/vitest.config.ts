import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const isLong = ({ moduleId }) => /(resharing|refresh|load)\.faults\.ts$/.test(moduleId);

class LongestFirst extends BaseSequencer {
  async sort(files) {
    return files.toSorted((a, b) => Number(isLong(b)) - Number(isLong(a)));
  }
}

export default defineConfig({
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    include: ['test/faults/*.faults.ts'],
    reporters: ['verbose'],
    sequence: { sequencer: LongestFirst },
    maxWorkers: 3,
    testTimeout: 1_200_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 40 } },
  },
});

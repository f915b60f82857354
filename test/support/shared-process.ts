// Set-up for test files that run one after another in a process, so that none affects the next.

import { readFileSync } from 'node:fs';

import { expect, vi } from 'vitest';

if (/\bvi\.(mock|doMock|resetModules)\(/.test(readFileSync(expect.getState().testPath!, 'utf8'))) {
  throw new Error('A file that replaces modules must be left out of SHARING in vitest.config.ts.');
}

// Of the last file, vitest restores only the spies, and a file that is skipped runs no `afterAll`.
vi.useRealTimers().unstubAllEnvs().unstubAllGlobals();

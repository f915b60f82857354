// The script of the benchmark's page.

import './buffer.mjs';

import { cases } from '../suites/bbs.mjs';
import { runCase } from '../support/harness.mjs';

globalThis.runCaseNamed = async (chosen) => {
  if (!globalThis.crossOriginIsolated) throw new Error("The page's clock is too coarse.");
  return runCase(cases.find(({ name }) => name === chosen)).catch((error) => {
    // A cause would not reach Node.
    throw error.cause ? new Error(`${error.message}: ${error.cause}`) : error;
  });
};

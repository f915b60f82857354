// Rewrites the report of the public API and the API reference. test/api.test.ts compares them.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { buildPackages } from './lib/packages.mjs';
import { root, step } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

await script(async () => {
  await buildPackages({ quick: true });
  step('Writing test/api-report.txt and the API reference');
  // Imported late: on a fresh clone, npm has only now installed the compiler.
  const { apiFiles, PAGES } = await import('./lib/api/files.mjs');
  const files = await apiFiles();
  rmSync(join(root, PAGES), { recursive: true, force: true });
  mkdirSync(join(root, PAGES));
  for (const [path, text] of files) writeFileSync(join(root, path), text);
});

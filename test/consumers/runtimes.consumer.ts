// Hosts that run neither as Node nor as a browser does.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { build } from 'rolldown';
import { describe, expect, test } from 'vitest';

import { run } from './support/commands.js';
import { entriesOf, folders } from './support/folders.js';
import { OUTCOME } from './support/outcome.js';

describe('Jest', () => {
  const jest = ['jest', '--rootDir', 'jest', '--runInBand', '--testTimeout=120000', '--json'];
  const env = () => ({
    ENTRIES: entriesOf(folders.apps, '@quorate/sdk').join(' '),
    COMMITTEE_FILE: join(folders.tarballs, 'dev-committee.json'),
    OUTCOME,
  });

  test('runs the SDK as CommonJS with no configuration, in Node and under jsdom', async () => {
    const report = JSON.parse(await run(folders.apps, [...jest, 'test.cjs'], env()));
    expect(report).toMatchObject({ success: true, numPassedTestSuites: 3 });
  });

  test('runs it as ES modules', async () => {
    const modules = { ...env(), NODE_OPTIONS: '--experimental-vm-modules' };
    const report = JSON.parse(await run(folders.apps, [...jest, 'test.mjs'], modules));
    expect(report).toMatchObject({ success: true, numPassedTests: 1 });
  });

  test('gets the setup that the manual gives', () => {
    const setup = readFileSync(join(folders.apps, 'jest/jsdom-setup.cjs'), 'utf8');
    expect(readFileSync(new URL('../../docs/install.md', import.meta.url), 'utf8')).toContain(
      setup,
    );
  });
});

describe('a busy server verifies on threads, and then ends', () => {
  const check = async (folder, script, backend = '') => {
    const env = {
      COMMITTEE_FILE: join(folders.tarballs, 'dev-committee.json'),
      QUORATE_VERIFIER_THREADS: '2',
      QUORATE_BACKEND: backend,
    };
    expect(await run(folder, ['node', script], env)).toBe('PT invalid-proof unknown-request');
  };

  test('from the package', () => check(folders.tarballs, 'busy.mjs'));

  test('from one minified file', async () => {
    const output = {
      file: join(folders.tarballs, 'bundled/busy.mjs'),
      minify: true,
      codeSplitting: false,
    };
    await build({ input: join(folders.tarballs, 'busy.mjs'), platform: 'node', output });
    await check(folders.tarballs, output.file, 'wasm');
  });
});

test('a Cloudflare Worker makes the round trip with imported binaries', async () => {
  const folder = join(folders.apps, 'workerd');
  await build({
    input: join(folder, 'worker.js'),
    cwd: folder,
    platform: 'browser',
    external: /\.wasm$/,
    output: { file: join(folder, 'bundle.js') },
  });
  expect(await run(folder, ['workerd', 'test', 'config.capnp'])).toContain(OUTCOME);
});

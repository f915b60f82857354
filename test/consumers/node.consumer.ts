import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { describe, expect, inject, test } from 'vitest';

import { addonFiles } from '../../scripts/lib/addons.mjs';
import { missing } from '../support/missing.js';
import { run, start } from './support/commands.js';
import { entriesOf, folders, version } from './support/folders.js';
import { OUTCOME } from './support/outcome.js';

const hasAddons =
  addonFiles.every((file) => existsSync(file)) || missing('The native addons are not built.');

describe.each([
  ['the three tarballs', folders.tarballs, ['@quorate/sdk', '@quorate/issuer', '@quorate/swap']],
  ['the root package', folders.root, ['quorate']],
])('%s in Node', (_, folder, names) => {
  const entries = () => names.flatMap((name) => entriesOf(folder, name));
  const onWasm = { QUORATE_BACKEND: 'wasm' };

  test('an ES module makes the round trip, on WebAssembly', async () => {
    expect(await run(folder, ['node', 'import.mjs'], onWasm)).toBe(OUTCOME);
  });

  test('CommonJS does, on the addons and with the instance that ES modules get', async () => {
    const backend = hasAddons ? 'native' : 'wasm';
    expect(JSON.parse(await run(folder, ['node', 'require.cjs']))).toEqual({
      attributes: { country: 'PT' },
      backends: [backend, backend],
      isShared: true,
    });
  });

  test('every entry can be required', async () => {
    const script = 'process.argv.slice(1).filter((entry) => Object.keys(require(entry))[0]).length';
    expect(await run(folder, ['node', '-p', script, ...entries()])).toBe(`${entries().length}`);
  });

  test('importing does no work', async () => {
    const idle = async (list) => JSON.parse(await run(folder, ['node', 'idle.mjs', ...list]));
    const others = entries().filter((entry) => !entry.endsWith('issuer'));
    expect(await idle(others)).toEqual({ atImport: [], seesInit: true });
    // `oidcPolicy` checks its options with zod, which keeps its settings in two globals.
    expect((await idle(entries())).atImport).toEqual([
      '__zod_globalConfig',
      '__zod_globalRegistry',
    ]);
  });

  test('the commands run', async () => {
    expect(await run(folder, ['quorate', '--version'])).toBe(version);
    await run(folder, ['quorate', 'init', '--url', 'wss://issuer.example']);
    expect(await run(folder, ['quorate', 'card'])).toContain('wss://issuer.example');

    const relay = await start(folder, ['quorate-swap', 'relay', '--port', '0'], /ws:\S+\n/);
    const response = await fetch(relay.match.replace('ws:', 'http:')).finally(relay.stop);
    expect(response.status).toBe(426);
  });

  test('the types hold, for import and for require', async () => {
    const all = entries().map((entry, index) => `export * as entry${index} from '${entry}';\n`);
    const files = ['mts', 'cts'].flatMap((extension) => {
      copyFileSync(join(folder, 'types.ts'), join(folder, `use.${extension}`));
      writeFileSync(join(folder, `all.${extension}`), all.join(''));
      return [`use.${extension}`, `all.${extension}`];
    });
    const node = ['--types', 'node', '--typeRoots', join(folders.apps, 'node_modules/@types')];
    const how = ['--noEmit', '--strict', '--module', 'nodenext', '--skipDefaultLibCheck'];
    expect(await run(folder, ['tsc', ...how, ...node, ...files])).toBe('');
  });
});

test('without WebAssembly the SDK can be imported, and init() says what is missing', async () => {
  const command = ['node', 'no-webassembly.mjs', ...entriesOf(folders.tarballs, '@quorate/sdk')];
  const printed = await run(folders.tarballs, command, { QUORATE_BACKEND: 'wasm' });
  expect(JSON.parse(printed)).toEqual(['unsupported-runtime']);
});

test('npm asks no registry for the SDK, and a command without it says what to install', () => {
  expect(inject('lookUps')).toEqual([]);
  expect(inject('withoutSdk')).toContain(`Install quorate-sdk-${version}.tgz by its path.`);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { build } from 'rolldown';
import { describe, expect, test } from 'vitest';

import { run } from './support/commands.js';
import { entriesOf, folders, readJson, tarball } from './support/folders.js';

describe.each([
  ['@quorate/sdk', folders.tarballs],
  ['@quorate/issuer', folders.tarballs],
  ['@quorate/swap', folders.tarballs],
  ['quorate', folders.root],
])('%s', (name, folder) => {
  const file = tarball(name.replace('@', '').replace('/', '-'));
  const installed = join(folder, 'node_modules', name);

  test('publint has nothing to say', async () => {
    expect(await run(folders.apps, ['publint', file, '--strict'])).toContain('All good!');
  });

  test('are-the-types-wrong finds no problem', async () => {
    const command = ['attw', file, '--no-definitely-typed'];
    expect(await run(folders.apps, command)).toContain('No problems found');
  });

  test('it has its licence and a README, and nothing that serves only the checkout', () => {
    expect(readdirSync(installed)).toEqual(expect.arrayContaining(['LICENSE', 'README.md']));
    const files = readdirSync(installed, { recursive: true, encoding: 'utf8' });
    expect(files.filter((path) => /(^|\/)(src|test|packages)$/.test(path))).toEqual([]);
    expect(readFileSync(join(installed, 'package.json'), 'utf8')).not.toContain('quorate-source');
    expect(Object.keys(readJson(join(installed, 'package.json')).dependencies)).not.toContain(
      '@quorate/sdk',
    );
  });
});

describe("no subpath pulls in another's WebAssembly", () => {
  const sdk = join(folders.apps, 'node_modules/@quorate/sdk');
  const BBS = ['credentials-base', 'credentials-bbs'];
  const CREDENTIALS = [...BBS, 'credentials-verifier', 'credentials'];
  const BINARIES = {
    '': [...CREDENTIALS, 'vault'],
    '/bbs': BBS,
    '/bbs-plus': BBS,
    '/vrf': CREDENTIALS,
    '/w3c': [...BBS, 'credentials-verifier'],
    '/sign-in': [],
    '/passkey': [...CREDENTIALS, 'vault'],
    '/adaptor': ['adaptor'],
    '/adaptor/dlc': ['adaptor'],
    '/adaptor/schnorr': ['adaptor'],
    '/falcon': ['falcon'],
    '/research/ntru': ['ntru'],
    '/worker': [],
    '/site': [],
    '/site/wallet': [],
    '/site/openid4vp': [],
    '/site/openid4vp/wallet': [],
  };

  const embedded = [...new Set(Object.values(BINARIES).flat())].map((name) => {
    const source = new URL(`../../packages/sdk/src/generated/${name}.ts`, import.meta.url);
    return { name, text: /binary: string = '(.+)'/.exec(readFileSync(source, 'utf8'))![1] };
  });

  /** Those that load with a module, even where nothing is shaken out. */
  async function binariesOf(input: string) {
    const { output } = await build({ input, cwd: folders.apps, treeshake: false, write: false });
    const chunks = output.filter((each) => each.type === 'chunk');
    const loaded = new Set(chunks.filter(({ isEntry }) => isEntry));
    for (const { imports } of loaded) {
      for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
    }
    const code = [...loaded].map((chunk) => chunk.code).join('');
    return embedded.filter(({ text }) => code.includes(text)).map(({ name }) => name);
  }

  test.each(Object.entries(BINARIES))('@quorate/sdk%s', async (subpath, binaries) => {
    expect(await binariesOf(`@quorate/sdk${subpath}`)).toEqual(binaries);
    expect(await binariesOf(join(sdk, `browser${subpath || '/index'}.js`))).toEqual(binaries);
  });

  test('those are all the subpaths for browsers', () => {
    const forNode = [
      '/node',
      '/postgres',
      '/site/server',
      '/site/express',
      ...['boundary', 'runtime', 'protocol', 'wallet', 'node'].map((job) => `/internal/${job}`),
    ];
    const known = [...Object.keys(BINARIES), ...forNode].map((subpath) => `@quorate/sdk${subpath}`);
    expect(entriesOf(folders.apps, '@quorate/sdk').sort()).toEqual(known.sort());
  });
});

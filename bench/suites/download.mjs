// What a page downloads: JavaScript and WebAssembly together, as Vite builds them with its default
// settings and a server gzips them. The time is not measured: it is the size at 10 Mbit/s.

import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

import { OURS } from '../support/harness.mjs';

const DOCK = '@docknetwork/crypto-wasm-ts';
const BYTES_PER_MS = 1250;
const ROOT = resolve(import.meta.dirname, '../..');
const ENTRY = resolve(ROOT, 'download-entry.js');

export const packages = [DOCK, 'vite'];

/** A contender for a page that uses the exports `names` of `module`, or all of them. */
async function page(module, names) {
  const { build } = await import('vite');
  const [imported, kept] = names ? [`{ ${names} }`, `{ ${names} }`] : ['* as all', 'all'];
  const source = `import ${imported} from '${module}'; globalThis.kept = ${kept};`;
  const entry = {
    name: 'entry',
    resolveId: (id) => (id === ENTRY ? id : undefined),
    load: (id) => (id === ENTRY ? source : undefined),
  };
  const { output } = await build({
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    plugins: [entry],
    build: { write: false, rolldownOptions: { input: ENTRY } },
  });
  const files = output.map((file) => gzipSync(file.code ?? file.source));
  const bytes = files.reduce((sum, { length }) => sum + length, 0);
  return async () => ({ ms: bytes / BYTES_PER_MS, gzipBytes: bytes });
}

export const cases = [
  {
    name: 'download at 10 Mbit/s, wallet and verifier',
    targets: [{ figure: 'gzipBytes', atMost: 250_000 }],
    prepare: async () => ({
      [OURS]: await page('@quorate/sdk'),
      'verifier alone': await page('@quorate/sdk', ['Verifier']),
      'bbs alone': await page('@quorate/sdk/bbs'),
      dock: await page(DOCK),
    }),
  },
  {
    name: 'download at 10 Mbit/s, adaptor signatures',
    targets: [{ figure: 'gzipBytes', atMost: 100_000 }],
    prepare: async () => ({ [OURS]: await page('@quorate/sdk/adaptor') }),
  },
];

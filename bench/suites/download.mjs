// What a page downloads. The time is not measured: it is the size at 10 Mbit/s.

import { resolve } from 'node:path';

import { downloadSize } from '../support/download-size.mjs';
import { OURS } from '../support/harness.mjs';

const DOCK = '@docknetwork/crypto-wasm-ts';
const BYTES_PER_MS = 1250;
const ROOT = resolve(import.meta.dirname, '../..');

export const packages = [DOCK, 'vite'];

/** A contender for a page that uses the exports `names` of `module`, or all of them. */
async function page(module, names) {
  const bytes = await downloadSize(ROOT, module, names);
  return async () => ({ ms: bytes / BYTES_PER_MS, gzipBytes: bytes });
}

export const cases = [
  {
    name: 'download at 10 Mbit/s, wallet and verifier',
    targets: [{ figure: 'gzipBytes', atMost: 240_000 }],
    prepare: async () => ({
      [OURS]: await page('@quorate/sdk'),
      dock: await page(DOCK),
    }),
  },
  {
    name: 'download at 10 Mbit/s, a verifier',
    targets: [{ figure: 'gzipBytes', atMost: 170_000 }],
    prepare: async () => ({ [OURS]: await page('@quorate/sdk', ['Verifier']) }),
  },
  {
    name: 'download at 10 Mbit/s, plain BBS',
    targets: [{ figure: 'gzipBytes', atMost: 120_000 }],
    prepare: async () => ({ [OURS]: await page('@quorate/sdk/bbs') }),
  },
  {
    name: 'download at 10 Mbit/s, adaptor signatures',
    targets: [{ figure: 'gzipBytes', atMost: 100_000 }],
    prepare: async () => ({ [OURS]: await page('@quorate/sdk/adaptor') }),
  },
];

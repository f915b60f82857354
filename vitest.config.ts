import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';

import { defineConfig } from 'vitest/config';

import { addonFiles } from './scripts/lib/addons.mjs';
import { missing } from './test/support/missing.js';

const ALL = ['{packages,apps}/*/test/**/*.test.ts', 'test/**/*.test.ts'];
const ABOUT_WASM = [
  'packages/sdk/test/{caches,kernel,loader,parts}.test.ts',
  'packages/issuer/test/curve.test.ts',
];
const ABOUT_ADDONS = ['packages/sdk/test/addon.test.ts', 'packages/issuer/test/backends.test.ts'];
/** Quick files that exercise the bindings, with honest parties and with cheats. */
const ON_BOTH = [
  'packages/sdk/test/{bbs,bbs-batch,bbs-vectors}.test.ts',
  'packages/sdk/test/{busy-verifier,committee-file,credential-presentations}.test.ts',
  'packages/issuer/test/ceremony.test.ts',
];

/**
 * These take turns in a few processes, which spares each the loading and compiling of the packages.
 * Left out are files that replace modules, need the real scrypt, or look at what a process has loaded.
 */
const SHARING = [
  'packages/issuer/test/!(backends|backups|curve|local|store|store-formats|stored-*).test.ts',
  'packages/swap/test/!(swap-runtime).test.ts',
  'packages/sdk/test/{credential-*,newer-issuer,openid4vp,passkey,progress}.test.ts',
  'packages/sdk/test/{renewal,site,site-express,site-link,tickets,wallet-contents}.test.ts',
  // Its pages poll for as long as it runs, which is longer beside the other browsers.
  'apps/wallet/test/swaps.test.ts',
];

function on(backend: string, include: string[], exclude: string[] = []) {
  // Each Node process would otherwise read a proxy's certificates, which triples its start-up.
  const env = { QUORATE_BACKEND: backend, NODE_EXTRA_CA_CERTS: '' };
  return { extends: true as const, test: { name: backend, include, exclude, env } };
}

function allOn(backend: string, exclude: string[]) {
  const { test } = on(backend, SHARING);
  const setupFiles = ['test/support/shared-process.ts'];
  const shared = { ...test, name: `${backend}, shared`, isolate: false, setupFiles };
  return [on(backend, ALL, [...exclude, ...SHARING]), { extends: true as const, test: shared }];
}

/** Each names its backend, so that no test falls back to the other unnoticed. */
function projects(wanted = process.env.QUORATE_BACKEND) {
  if (!wanted && !addonFiles.every((file) => existsSync(file))) {
    missing('The native addons are not built, so the tests run on WebAssembly alone.');
    wanted = 'wasm';
  }
  if (wanted === 'wasm') return allOn('wasm', ABOUT_ADDONS);
  if (wanted && wanted !== 'native') throw new Error('QUORATE_BACKEND must be native or wasm.');
  return [...allOn('native', ABOUT_WASM), on('wasm', [...ABOUT_WASM, ...(wanted ? [] : ON_BOTH)])];
}

export default defineConfig({
  // Resolves `@quorate/*` to the sources, so that tests need no tsc build.
  ssr: { resolve: { conditions: ['quorate-source', 'node'] } },
  test: {
    projects: projects(),
    setupFiles: ['test/support/cheap-keys.ts'],
    // Many tests wait on sockets and timers, so even two cores keep three workers busy.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

import { join } from 'node:path';

import { defineConfig } from 'vite';

const PAGES = ['index.html', 'sign-in/provider/index.html'];

export default defineConfig({
  base: './',
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  worker: { format: 'es' },
  build: {
    // The policy allows no data: URL.
    assetsInlineLimit: 0,
    // The largest chunks are embedded WebAssembly binaries.
    chunkSizeWarningLimit: 2000,
    modulePreload: false,
    rolldownOptions: { input: PAGES.map((page) => join(import.meta.dirname, page)) },
  },
});

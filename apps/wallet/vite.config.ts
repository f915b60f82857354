import { defineConfig } from 'vite';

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
  },
});

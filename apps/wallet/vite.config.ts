import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // The bundle embeds the WebAssembly binary, which is most of its size.
  build: { chunkSizeWarningLimit: 2000, modulePreload: false },
});

// Runs the cases of suites/bbs.mjs in Chromium, with the same harness as in Node.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';

import { build, runnerImport } from 'vite';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const PAGE = '<!doctype html><title>Quorate</title><script type="module" src="/page.js"></script>';
/** Only an isolated page gets a clock finer than 0.1 ms. */
const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

async function bundle() {
  const { output } = await build({
    root: here('../..'),
    configFile: false,
    logLevel: 'error',
    resolve: {
      alias: [
        { find: 'node:module', replacement: here('node-module.mjs') },
        // pairing-crypto chooses its build by reading `process`, which a page lacks.
        {
          find: './wasm_module.js',
          replacement: here('../../node_modules/@mattrglobal/pairing-crypto/lib/web/index.js'),
        },
      ],
    },
    build: {
      write: false,
      minify: false,
      modulePreload: false,
      assetsInlineLimit: Infinity,
      rolldownOptions: { input: here('page.mjs'), output: { codeSplitting: false } },
    },
  });
  return output[0].code;
}

async function serve(script) {
  const server = createServer((request, response) => {
    const [type, body] = request.url === '/page.js' ? ['javascript', script] : ['html', PAGE];
    response.writeHead(200, { 'Content-Type': `text/${type}; charset=utf-8`, ...ISOLATION });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Resolves to nothing if there is no Chromium. */
export async function openChromium() {
  const { module: support } = await runnerImport(here('../../test/support/chromium.ts'));
  const path = support.findChromium();
  return path && support.launchChromium(path);
}

/** The same, with the page that runs the cases. */
export async function startChromium() {
  const browser = await openChromium();
  if (!browser) return undefined;
  const server = await serve(await bundle());
  const page = await browser.newPage();
  page.on('pageerror', (error) => console.error(error));
  await page.goto(`http://127.0.0.1:${server.address().port}`, { timeout: 0 });
  return {
    version: browser.version(),
    runCase: ({ name }) => page.evaluate((chosen) => globalThis.runCaseNamed(chosen), name),
    async close() {
      await browser.close();
      server.close();
    },
  };
}

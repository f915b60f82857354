// The first BBS call of a new page. Each gets a browser context of its own, and so no cached file
// or compiled code. The files come over loopback, so suites/download.mjs has the cost of their size.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';

import { build, runnerImport } from 'vite';

import { OURS } from '../support/harness.mjs';

const ROOT = resolve(import.meta.dirname, '../..');
const PEER = resolve(ROOT, 'node_modules/@mattrglobal/pairing-crypto/lib');
const SOURCES = {
  [OURS]: `export * as bbs from '@quorate/sdk/bbs';`,
  'pairing-crypto': `import all from '${PEER}/index.js'; export const bbs = all.bbs.bls12381_sha256;`,
};
const TYPES = { js: 'text/javascript', wasm: 'application/wasm' };

/** The files of `/LIBRARY.js`, by path. */
async function bundle(library) {
  const input = resolve(ROOT, `${library}-entry.js`);
  const entry = {
    name: 'entry',
    resolveId: (id) => (id === input ? id : undefined),
    load: (id) => (id === input ? SOURCES[library] : undefined),
  };
  const { output } = await build({
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    plugins: [entry],
    // pairing-crypto chooses its build by reading `process`, which a page lacks.
    resolve: { alias: { './wasm_module.js': resolve(PEER, 'web/index.js') } },
    build: {
      write: false,
      rolldownOptions: {
        input,
        preserveEntrySignatures: 'strict',
        output: { entryFileNames: `${library}.js` },
      },
    },
  });
  return output.map((file) => [`/${file.fileName}`, file.code ?? file.source]);
}

async function serve(files) {
  const server = createServer(({ url }, response) => {
    response.writeHead(200, { 'Content-Type': TYPES[url.split('.').at(-1)] ?? 'text/html' });
    response.end(files.get(url) ?? '<!doctype html><title>Quorate</title>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Runs in the page. */
async function call([library, operation, inputs]) {
  const [secretKey, publicKey, header, signature, ...messages] = inputs;
  const given = operation === 'sign' ? { secretKey } : { signature };
  const start = performance.now();
  const { bbs } = await import(`/${library}.js`);
  const importMs = performance.now() - start;
  const answer = await bbs[operation]({ ...given, publicKey, header, messages });
  const ms = performance.now() - start;
  return { ms, importMs, result: operation === 'sign' ? [...answer] : (answer.verified ?? answer) };
}

export async function startPages() {
  const { module: support } = await runnerImport(resolve(ROOT, 'test/support/chromium.ts'));
  const path = support.findChromium();
  if (!path) throw new Error('This benchmark needs Chromium.');
  const files = await Promise.all(Object.keys(SOURCES).map(bundle));
  const browser = await support.launchChromium(path);
  const server = await serve(new Map(files.flat()));
  return {
    async firstCall(library, operation, inputs) {
      const page = await browser.newPage();
      try {
        await page.goto(`http://127.0.0.1:${server.address().port}`);
        return await page.evaluate(call, [library, operation, inputs]);
      } finally {
        await page.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

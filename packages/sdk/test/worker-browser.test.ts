// The built package, as Vite bundles it with no settings.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';

import { build } from 'vite';
import { beforeAll, expect, onTestFinished, test } from 'vitest';

import { findChromium, launchChromium } from '../../../test/support/index.js';
import { ada, idCard, origin, passphrase, startIssuers } from './support/credentials.js';

const chromium = findChromium();
const POLICY = "default-src 'self' 'wasm-unsafe-eval'; connect-src ws://127.0.0.1:*";
/** Only an embedded binary is this long. */
const BINARY = /[\w+/]{10000,}/g;

let files;
beforeAll(async () => {
  const root = join(import.meta.dirname, 'support/worker-page');
  const settings = { root, configFile: false, logLevel: 'error', build: { write: false } };
  const { output } = await build(settings);
  files = new Map(output.map((file) => [`/${file.fileName}`, String(file.code ?? file.source)]));
});

test("the worker's bundle holds no binary, and the page's only those that it uses", () => {
  const binariesOf = (name) => [...files].find(([path]) => path.includes(name))[1].match(BINARY);
  expect(binariesOf('assets/worker')).toBeNull();
  // The vault's, and the four parts of the credentials binary.
  expect(binariesOf('assets/index')?.length).toBe(5);
});

test.skipIf(!chromium)(
  'in Chromium, a worker replaces one that is missing and does the work',
  async () => {
    const server = createServer(({ url }, response) => {
      const type = url.endsWith('.js') ? 'text/javascript' : 'text/html';
      const headers = { 'Content-Type': type, 'Content-Security-Policy': POLICY };
      response.writeHead(files.has(url) ? 200 : 404, headers).end(files.get(url));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const [issuers, browser] = await Promise.all([
      startIssuers([idCard]),
      launchChromium(chromium),
    ]);
    onTestFinished(() => Promise.all([issuers.close(), browser.close(), server.close()]));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);

    const request = await issuers.verifier.createRequest({ type: idCard, disclose: ['country'] });
    const { missing, presentation } = await page.evaluate(
      async ({ file, attributes, passphrase, request, origin }) => {
        const { sdk, useWorker, start, Worker } = globalThis;
        WebAssembly.instantiate = undefined;
        useWorker(new Worker('/missing.js', { type: 'module' }));
        const missing = await sdk.init().catch(({ code, message }) => `${code}: ${message}`);
        useWorker(start());
        const committee = await sdk.Committee.connect(file);
        const wallet = await sdk.Wallet.open({ passphrase });
        await wallet.request({ committee, type: 'id-card', attributes });
        return { missing, presentation: await wallet.present(request, { origin }) };
      },
      { file: issuers.file, attributes: ada, passphrase, request, origin },
    );
    expect(missing).toMatch(/^worker-failed: The worker did not load/);
    expect((await issuers.verifier.verify(presentation, { request })).attributes).toEqual({
      country: 'DE',
    });
  },
);

import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';

import * as falcon from '@quorate/sdk/falcon';
import { build } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { findChromium, launchChromium } from '../../../test/support/index.js';

const chromium = findChromium();
const entry = resolve(import.meta.dirname, '../src/falcon.ts');

// The shared test page holds every module, and this one must be seen to work alone.
const imported = [];
let script;
beforeAll(async () => {
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    plugins: [{ name: 'record', transform: (_, id) => void imported.push(id) }],
    build: { write: false, minify: false, lib: { entry, name: 'falcon', formats: ['iife'] } },
  });
  script = output[0].code;
});

test('the module imports no other binary', () => {
  expect(imported.filter((id) => /\/generated\/(?!types|codecs)/.test(id))).toEqual([
    expect.stringMatching(/generated\/falcon\.ts$/),
    expect.stringMatching(/generated\/falcon-glue\.ts$/),
  ]);
});

describe.skipIf(!chromium)('Falcon in Chromium', () => {
  let browser, origin;
  const server = createServer((request, response) => {
    const isScript = request.url === '/falcon.js';
    response.setHeader('Content-Type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    response.setHeader('Content-Security-Policy', "default-src 'self' 'wasm-unsafe-eval'");
    response.end(isScript ? script : '<!doctype html><script src="/falcon.js"></script>');
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    origin = `http://127.0.0.1:${server.address().port}`;
    browser = await launchChromium(chromium);
  });
  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  test('a page signs and authenticates to Node, with one WebAssembly instance', async () => {
    const authenticator = new falcon.Authenticator({ origin });
    const challenge = await authenticator.createChallenge();
    const message = Uint8Array.of(1, 2, 3);
    const page = await browser.newPage();
    await page.goto(origin);
    const { loaded, valid, publicKey, signature, response } = await page.evaluate(
      async ({ challenge, message }) => {
        const loaded = [];
        const { instantiate } = WebAssembly;
        WebAssembly.instantiate = (module, imports) => {
          loaded.push(WebAssembly.Module.exports(module).map(({ name }) => name));
          return instantiate(module, imports);
        };
        const { falcon } = globalThis;
        const { secretKey, publicKey } = await falcon.generateKeyPair();
        const signature = await falcon.sign({ secretKey, message });
        const valid = await falcon.verify({ publicKey, message, signature });
        const response = await falcon.respond({ secretKey, challenge, origin: location.origin });
        return { loaded, valid, publicKey, signature, response };
      },
      { challenge, message },
    );
    expect(valid).toBe(true);
    expect(await falcon.verify({ publicKey, message, signature })).toBe(true);
    await authenticator.authenticate({ publicKey, challenge, response });
    expect(loaded).toEqual([expect.arrayContaining(['verifyResponse'])]);
  });
});

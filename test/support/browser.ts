import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';

import type { BrowserContext, Page } from 'playwright-core';

import { launchChromium } from './chromium.js';

const ROOT = resolve(import.meta.dirname, '../..');
const ENTRY = resolve(ROOT, 'quorate-test-entry.js');
const NAMESPACES = {
  sdk: '@quorate/sdk',
  bbs: '@quorate/sdk/bbs',
  bbsPlus: '@quorate/sdk/bbs-plus',
  vrf: '@quorate/sdk/vrf',
  adaptor: '@quorate/sdk/adaptor',
  dlc: '@quorate/sdk/adaptor/dlc',
};
// Scripts get nothing beyond 'wasm-unsafe-eval'. Sockets may reach a test's issuers on loopback.
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "connect-src 'self' ws://127.0.0.1:* ws://localhost:*",
].join('; ');
const PAGE = '<!doctype html><title>Quorate</title><script type="module" src="/sdk.js"></script>';

async function bundle(namespaces: Record<string, string>): Promise<string> {
  // Loaded here, so that tests without a browser do not wait for it.
  const { build } = await import('vite');
  const source = Object.entries(namespaces)
    .map(([name, path]) => `import * as ${name} from ${JSON.stringify(path)};`)
    .concat(`globalThis.quorate = { ${Object.keys(namespaces).join(', ')} };`)
    .join('\n');
  const built = await build({
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    resolve: { conditions: ['quorate-source', 'browser'] },
    plugins: [
      {
        name: 'entry',
        resolveId: (id) => (id === ENTRY ? id : undefined),
        load: (id) => (id === ENTRY ? source : undefined),
      },
    ],
    build: {
      write: false,
      minify: false,
      modulePreload: false,
      rolldownOptions: { input: ENTRY, output: { codeSplitting: false } },
    },
  });
  return (built as { output: { code: string }[] }).output[0].code;
}

/**
 * Serves the SDK's sources to Chromium. On each page `globalThis.quorate` holds `sdk`, `bbs`,
 * `bbsPlus`, `vrf`, `adaptor` and `dlc`, and any `extra` modules, given by name and absolute path.
 */
export async function startBrowser(
  chromium: string | undefined,
  extra: Record<string, string> = {},
) {
  const script = await bundle({ ...NAMESPACES, ...extra });
  const browser = await launchChromium(chromium);
  const server = createServer((request, response) => {
    const [type, body] = request.url === '/sdk.js' ? ['javascript', script] : ['html', PAGE];
    response.setHeader('Content-Type', `text/${type}; charset=utf-8`);
    response.setHeader('Content-Security-Policy', POLICY);
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    /** A page with storage of its own, or with `page.context()` a second tab beside that page. */
    async newPage(context?: BrowserContext): Promise<Page> {
      const page = await (context ?? (await browser.newContext())).newPage();
      await page.goto(origin);
      return page;
    },
    async close(): Promise<void> {
      await browser.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

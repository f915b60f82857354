import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

import { findBrowser } from './chromium.js';

/** The path of a Firefox. Use with `test.skipIf(!path)`. */
export function findFirefox(): string | undefined {
  return findBrowser('Firefox', ['firefox-esr', 'firefox'], 'QUORATE_FIREFOX');
}

/** Drives a stock Firefox over WebDriver BiDi. It can reach nothing but loopback. */
export async function launchFirefox(executablePath: string | undefined) {
  const { launch } = await import('puppeteer-core');
  // Firefox sends all else, such as its updates and telemetry, to this proxy, which hangs up.
  const proxy = createServer((socket) => socket.destroy()).unref();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    timeout: 90_000,
    extraPrefsFirefox: {
      'network.proxy.type': 1,
      'network.proxy.http': '127.0.0.1',
      'network.proxy.http_port': port,
      'network.proxy.ssl': '127.0.0.1',
      'network.proxy.ssl_port': port,
      'network.proxy.allow_bypass': false,
      'network.proxy.failover_direct': false,
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
    },
  });
  return browser.once('disconnected', () => void proxy.close());
}

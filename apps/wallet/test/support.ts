// Drives the built wallet in Chromium, against what `npm start` runs.

import { mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import type axe from 'axe-core';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

import { launchChromium, startDemo } from '../../../test/support/index.js';
import { cheapKeys } from './cheap-keys.js';

export const PASSPHRASE = 'plum anchor violin moss';
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const DESKTOP = { width: 1100, height: 800 };
const PHONE = { width: 360, height: 740 };
/** What Chromium logs by itself when a server is down or says no. */
const NETWORK_NOISE = /^(WebSocket connection to|Failed to load resource)/;

/**
 * A browser profile with storage of its own, closed when the test ends. The test fails if any
 * of its pages throws, logs an error or breaks the content security policy.
 */
export async function newProfile(
  browser: Browser,
  options: BrowserContextOptions = {},
): Promise<BrowserContext> {
  const profile = await browser.newContext({
    viewport: DESKTOP,
    reducedMotion: 'reduce',
    ...options,
  });
  const problems: string[] = [];
  profile.setDefaultTimeout(30_000);
  profile.on('weberror', (event) => problems.push(String(event.error())));
  profile.on('console', (entry) => {
    if (entry.type() === 'error' && !NETWORK_NOISE.test(entry.text())) problems.push(entry.text());
  });
  await profile.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) =>
      console.error(`Violated ${event.violatedDirective}: ${event.blockedURI}`),
    ),
  );
  onTestFinished(async () => {
    await profile.close();
    expect(problems).toEqual([]);
  });
  return profile;
}

/** Puts a stored wallet into the profile, for the wallet at this address. */
export async function installWallet(
  profile: BrowserContext,
  url: string,
  blob: number[],
): Promise<void> {
  const page = await profile.newPage();
  await page.goto(`${url}committee.json`);
  await page.evaluate(`new Promise((resolve) => {
    const opening = indexedDB.open('quorate');
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore('wallet').put(new Uint8Array(${JSON.stringify(blob)}), 'vault');
    opening.onsuccess = () => resolve();
  })`);
  await page.close();
}

/** One demo and one browser, for all the tests of a file. */
export async function startStage(chromium: string | undefined) {
  const demo = await startDemo('--port', '0');
  const browser = await launchChromium(chromium).catch((error) => {
    demo.stop();
    throw error;
  });
  return {
    demo,
    newProfile: (options?: BrowserContextOptions) => newProfile(browser, options),
    /** A new tab of the wallet, at a hash such as `#/swaps`. */
    async openTab(profile: BrowserContext, hash = ''): Promise<Page> {
      const page = await profile.newPage();
      await page.goto(demo.url + hash);
      return page;
    },
    async close(): Promise<void> {
      demo.stop();
      await browser.close();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

export const button = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true });
export const link = (page: Page, name: string | RegExp) =>
  page.getByRole('link', { name, exact: true });
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const heading = (page: Page, name: string | RegExp) =>
  page.getByRole('heading', { name, exact: true }).waitFor();

/** From the welcome screen to an unlocked wallet. The hash stays as it was. */
export async function createWallet(page: Page, passphrase = PASSPHRASE): Promise<void> {
  await field(page, 'Passphrase').fill(passphrase);
  await field(page, 'Repeat the passphrase').fill(passphrase);
  await button(page, 'Create wallet').click();
  await button(page, 'Lock').waitFor();
}

export async function unlockWallet(page: Page, passphrase = PASSPHRASE): Promise<void> {
  await field(page, 'Passphrase').fill(passphrase);
  await button(page, 'Unlock').click();
  await button(page, 'Lock').waitFor();
}

/**
 * Checks what is on the screen with axe, light on a desktop and dark on a phone, and that it does
 * not scroll sideways. If QUORATE_SCREENSHOTS names a folder, both views are saved there.
 */
export async function checkScreen(page: Page, name: string): Promise<void> {
  const before = page.viewportSize() ?? DESKTOP;
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  for (const [colorScheme, viewport] of [
    ['dark', PHONE],
    ['light', before],
  ] as const) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
    const faults = await page.evaluate(async () => {
      // Preloading would fetch the style sheets again, which a policy may forbid.
      const options = { resultTypes: ['violations' as const], preload: false };
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options);
      const { scrollWidth, clientWidth } = document.documentElement;
      return violations
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))
        .concat(scrollWidth > clientWidth ? [`${scrollWidth} px wide in ${clientWidth}`] : []);
    });
    const folder = process.env.QUORATE_SCREENSHOTS;
    if (folder) {
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
    }
    expect(faults, `${name}, ${colorScheme}`).toEqual([]);
  }
}

/** For a stage that a hook has yet to start. */
export function openers(stage: () => Stage) {
  return {
    /** Its pages cannot run WebAssembly, so whatever works has run in the worker. */
    openWallet: async (hash = '', { realKeys = false, script = '' } = {}) => {
      const profile = await stage().newProfile();
      if (!realKeys) await profile.addInitScript(cheapKeys);
      await profile.addInitScript(
        `for (const name of ["Instance", "instantiate", "instantiateStreaming"]) delete WebAssembly[name]; ${script}`,
      );
      return stage().openTab(profile, hash);
    },
    openSite: async (wallet, url = stage().demo.shopUrl) => {
      const site = await wallet.context().newPage();
      await site.goto(url);
      return site;
    },
  };
}

// What a person waits for in the wallet app, in Chromium. Each visit has a new profile, so nothing
// is cached when the wallet opens. The time to type and to read is left out.

import { setTimeout as sleep } from 'node:timers/promises';

import { slowed } from '../chromium/slow-down.mjs';
import { visit } from '../chromium/visitor.mjs';
import { summarise } from '../support/harness.mjs';

export const packages = [];

const PASSPHRASE = 'plum anchor violin moss';
const VISITS = 5;
const SLOWDOWNS = [1, 4];
const PATIENCE_MS = 120_000;

function storeWallet(bytes) {
  const opening = indexedDB.open('quorate');
  opening.onupgradeneeded = () =>
    opening.result.createObjectStore('wallet').put(new Uint8Array(bytes), 'vault');
  return new Promise((resolve) => (opening.onsuccess = () => resolve()));
}

/** The same arithmetic at each slowdown, to show what that really was. */
function spin() {
  const start = performance.now();
  let sum = 0;
  for (let k = 0; k < 1e8; k++) sum = (sum * 31 + k) | 0;
  return [performance.now() - start, sum];
}

async function oneVisit(browser, shop, slowdown) {
  const profile = await browser.newContext();
  const [steps, pauses] = [{}, []];
  profile.setDefaultTimeout(PATIENCE_MS);
  profile.on('console', (message) => {
    if (!message.text().startsWith('visitor ')) return;
    const entry = JSON.parse(message.text().slice('visitor '.length));
    if (entry.step) steps[entry.step] ??= entry;
    else pauses.push(entry);
  });
  const reach = async (step) => {
    while (!steps[step]) await profile.waitForEvent('console');
  };
  const between = (from, to) => steps[to].time - steps[from].time;
  try {
    const page = await profile.newPage();
    await page.goto(`${shop.walletUrl}committee.json`);
    await page.evaluate(storeWallet, shop.stored);
    await profile.addInitScript(visit, PASSPHRASE);
    return await slowed(browser, slowdown, async () => {
      const [loop] = await page.evaluate(spin);
      pauses.length = 0;
      await page.goto(shop.walletUrl);
      await reach('unlocked');
      // The app goes on loading its other tabs.
      await sleep(500 * slowdown);
      await page.goto(shop.shopUrl, { waitUntil: 'networkidle' });
      await page.evaluate("document.querySelector('#sign-in').click()");
      await reach('signed in');
      const form = steps['unlock shown'].time - steps['unlock shown'].opened;
      return {
        'to the form': form,
        unlocking: between('unlock', 'unlocked'),
        'open to unlocked': form + between('unlock', 'unlocked'),
        'Share to signed in': between('share', 'signed in'),
        // Chromium reports none under 50 ms.
        'longest pause': Math.max(0, ...pauses.map(({ pause }) => pause)),
        'plain loop': loop,
      };
    });
  } finally {
    await profile.close();
  }
}

async function measure() {
  const { openChromium } = await import('../chromium/runner.mjs');
  const { startShop } = await import('../support/shop.mjs');
  const browser = await openChromium();
  if (!browser) throw new Error('This case needs Chromium.');
  const shop = await startShop(PASSPHRASE);
  try {
    const samples = SLOWDOWNS.map(() => []);
    for (let round = 0; round < VISITS; round++)
      for (const [k, slowdown] of SLOWDOWNS.entries())
        samples[k].push(await oneVisit(browser, shop, slowdown));
    return SLOWDOWNS.map((slowdown, k) => ({ slowdown, ...summarise(samples[k]) }));
  } finally {
    await Promise.all([browser.close(), shop.close()]);
  }
}

export const cases = [{ name: 'what a person waits for, in ms', onRequest: true, measure }];

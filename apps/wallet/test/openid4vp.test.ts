// The shop on one device and the built wallet on another, with 10,000 accounts revoked.

import { readFileSync } from 'node:fs';

import jsQR from 'jsqr';
import type { Page } from 'playwright-core';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { addressOf, copyRequest } from '../../../packages/sdk/test/support/openid4vp.js';
import { findChromium } from '../../../test/support/index.js';
import { LISTED, startShop } from './shop.js';
import { linesOf, unlockPopup } from './steps.js';
import { button, checkScreen, field, heading, link, PASSPHRASE, unlockWallet } from './support.js';

const chromium = findChromium();
const BEARER = [
  'The copy is not tied to you',
  'Anyone who has the copy can show it as their own.',
  'It cannot be revoked, even if it is stolen.',
  expect.stringMatching(/^A site learns its end date, \d+ \w+ \d{4}\.$/),
  'A site cannot recognise you by it, except from the details that you show.',
];

const says = (page: Page, text) => page.getByText(text).first().waitFor();

/** Reads a picture of the whole window, as a camera would. */
async function scan(screen: Page): Promise<string> {
  await screen.getByRole('img', { name: 'QR code' }).waitFor();
  const { data, width, height } = PNG.sync.read(await screen.screenshot());
  return jsQR(new Uint8ClampedArray(data), width, height)!.data;
}

async function consentTo(phone: Page, address: string): Promise<void> {
  await phone.goto(address);
  await unlockPopup(phone, PASSPHRASE);
  await heading(phone, 'Share with this site?');
}

async function shareForCode(phone: Page): Promise<string> {
  await button(phone, 'Share').click();
  await heading(phone, 'Your code');
  return phone.getByText(/^\d{3} \d{3}$/).innerText();
}

const type = (screen: Page, code: string) =>
  screen.getByRole('textbox', { name: /Type the 6-digit code/ }).fill(code);
const otherThan = (code: string) => (code === '000 000' ? '000 001' : '000 000');

describe.skipIf(!chromium)('OpenID4VP in the apps', () => {
  let shop: Awaited<ReturnType<typeof startShop>>;
  beforeAll(async () => {
    shop = await startShop(chromium);
  });
  afterAll(() => shop?.close());

  test('a phone answers a QR code for an article, and the first screen goes on', async () => {
    const [screen, phone] = [await shop.newScreen(), await shop.newPhone()];
    const sent: string[] = [];
    phone.on('request', (request) => sent.push(request.url()));
    await button(screen, 'Use the wallet on your phone').click();
    const address = await scan(screen);
    expect(address.startsWith(`${shop.walletUrl}#/openid4vp?`)).toBe(true);
    expect(address.length).toBeLessThan(1600);
    await checkScreen(screen, 'shop-qr');

    await phone.context().addCookies([{ name: 'known', value: '1', url: shop.origin }]);
    await consentTo(phone, address);
    expect(await phone.locator('.request-origin strong').innerText()).toBe(shop.origin);
    await checkScreen(phone, 'qr-consent');
    const code = await shareForCode(phone);
    const fromWallet = shop.calls.filter(({ path }) => /quorate\/(list|response)/.test(path));
    expect(fromWallet.map(({ cookie }) => cookie)).toEqual([undefined, undefined]);
    const list = await (await fetch(shop.origin + fromWallet[0].path)).arrayBuffer();
    expect(list.byteLength).toBe(32 * (LISTED + 2));
    await checkScreen(phone, 'short-code');

    await type(screen, otherThan(code));
    await says(screen, 'That is not the code. 2 tries are left.');
    await checkScreen(screen, 'shop-code');
    await type(screen, code);
    await says(screen, 'Here is your free article.');
    expect(new Set(sent.map((url) => new URL(url).origin))).toEqual(
      new Set([new URL(shop.walletUrl).origin, shop.origin]),
    );
  });

  test('a W3C copy is shown after a warning, and three wrong codes end the request', async () => {
    const [screen, phone] = [await shop.newScreen(), await shop.newPhone()];
    await button(screen, 'Show your resident pass').click();
    await consentTo(phone, await scan(screen));
    expect(await linesOf(phone.locator('.consent'))).toEqual([
      ...['A copy of your Resident pass', 'From Demo issuers'],
      'The site learns which group of issuers signed it. The copy stays in your wallet.',
      ...['It will see', 'Country', 'Portugal', 'It will learn nothing of', 'Name'],
    ]);
    expect(await linesOf(phone.locator('.notice'))).toEqual(BEARER);
    await checkScreen(phone, 'copy-consent');
    const wrong = otherThan(await shareForCode(phone));
    for (const words of ['2 tries are left', 'One try is left', 'The code was wrong three times']) {
      await type(screen, wrong);
      await says(screen, words);
    }
    await checkScreen(screen, 'shop-wrong-code');

    // In a tab that has the wallet open already.
    await phone.goto(shop.walletUrl);
    await button(screen, 'Show your resident pass').click();
    const address = await scan(screen);
    const reloading = (act) => Promise.all([phone.waitForEvent('load'), act()]);
    await reloading(() => phone.goto(address));
    await unlockPopup(phone, PASSPHRASE);
    await reloading(() => button(phone, 'Decline').click());
    expect(phone.url()).toBe(shop.walletUrl);
    await reloading(() => phone.goto(address));
    await unlockPopup(phone, PASSPHRASE);
    await type(screen, await shareForCode(phone));
    await says(screen, 'You get free delivery in Portugal.');
  });

  test('on one device there is a link and no code, even under Trusted Types', async () => {
    const page = await shop.newPhone();
    await page.goto(`${shop.otherUrl}?crossing`);
    expect(await scan(page)).toMatch(/^openid4vp:\/\/\?response_type=vp_token&/);
    await page.goto(shop.otherUrl);
    const opened = page.context().waitForEvent('page');
    await link(page, 'Open your wallet').click();
    expect(await page.getByRole('img').count()).toBe(0);
    const wallet = await opened;
    await unlockPopup(wallet, PASSPHRASE);
    await button(wallet, 'Share').click();
    await says(page, 'Verified');
    expect(shop.verified).toEqual([{ country: 'Portugal' }]);
  });

  test('takes a pasted request, sends nothing unless it shares, and exports a copy', async () => {
    const phone = await shop.newPhone();
    const scripts: string[] = [];
    phone.on('response', (reply) => reply.url().endsWith('.js') && scripts.push(reply.url()));
    await phone.goto(shop.walletUrl);
    await unlockWallet(phone);
    await checkScreen(phone, 'cards-with-copy');
    const loaded = await Promise.all(scripts.map(async (url) => (await fetch(url)).text()));
    expect(loaded.join()).toContain('Answer a site');
    expect(loaded.join()).not.toMatch(/dcql_query|bbs-2023/);

    const paste = async (text) => {
      await link(phone, 'Answer a site').click();
      await field(phone, 'The site’s request').fill(text);
      await button(phone, 'Continue').click();
    };
    const theirs = (changes?) =>
      addressOf(copyRequest(`${shop.otherUrl}other`, 'resident-pass', changes));
    await paste('hello');
    await says(phone, 'That is not a site’s request.');
    await checkScreen(phone, 'paste');
    await link(phone, 'Your cards').click();
    await paste(theirs({ format: 'mso_mdoc' }));
    await says(phone, 'uses the format "mso_mdoc"');
    await checkScreen(phone, 'unsupported');
    await button(phone, 'Your cards').click();
    await paste(theirs());
    await button(phone, 'Decline').click();
    await paste(theirs());
    expect(shop.posts).toEqual([]);
    await button(phone, 'Share').click();
    await says(phone, 'The site has your answer.');
    expect(shop.posts).toHaveLength(1);
    await button(phone, 'Your cards').click();

    await button(phone, 'Export').click();
    expect(await linesOf(phone.locator('dialog .notice'))).toEqual(BEARER);
    await checkScreen(phone, 'export');
    const saved = phone.waitForEvent('download');
    await button(phone, 'Save copy').click();
    const copy = JSON.parse(readFileSync(await (await saved).path(), 'utf8'));
    expect(copy.credentialSubject).toEqual({ type: 'Subject', name: 'Ada', country: 'Portugal' });
    expect(copy.proof.proofValue).toMatch(/^u2V0C/);
  });
});

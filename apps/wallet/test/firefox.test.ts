import { expect, onTestFinished, test } from 'vitest';

import { findFirefox, launchFirefox } from '../../../test/support/firefox.js';
import { startDemo } from '../../../test/support/index.js';
import { DETAILS } from './steps.js';
import { PASSPHRASE } from './support.js';

const firefox = findFirefox();

const find = (page, path) => page.locator(`::-p-xpath(${path})`);
const press = (page, name) => find(page, `//*[self::a or self::button][.="${name}"]`).click();
const fill = (page, label, text) =>
  find(page, `//input[@id=//label[.="${label}"]/@for]`).fill(text);
const heading = (page, text) => find(page, `//h1[normalize-space()="${text}"]`).wait();

test.skipIf(!firefox)('in Firefox, a new wallet gets a card and shows it to the shop', async () => {
  const demo = await startDemo('--port', '0');
  onTestFinished(demo.stop);
  const browser = await launchFirefox(firefox);
  onTestFinished(() => browser.close());
  const problems: string[] = [];
  const watch = (page) => page.on('pageerror', (error) => problems.push(String(error)));

  const page = watch(await browser.newPage());
  await page.evaluateOnNewDocument(() =>
    addEventListener('securitypolicyviolation', (event) => {
      throw new Error(`Violated ${event.violatedDirective}: ${event.blockedURI}`);
    }),
  );
  await page.goto(demo.url);
  await fill(page, 'Passphrase', PASSPHRASE);
  await fill(page, 'Repeat the passphrase', PASSPHRASE);
  await press(page, 'Create wallet');
  await press(page, 'Get a card');
  await press(page, 'ID card');
  const loggingIn = new Promise((resolve) => page.once('popup', resolve));
  await press(page, 'Sign in with Demo Login');
  await find(await loggingIn, '//button[@value="adult"]').click();
  await fill(page, 'Nickname', DETAILS.Nickname);
  await press(page, 'Get card');
  await heading(page, 'Your card is ready');

  await page.goto(demo.shopUrl);
  const opened = new Promise((resolve) => page.once('popup', resolve));
  await press(page, 'Sign in with your wallet');
  const popup = watch(await opened);
  await fill(popup, 'Passphrase', PASSPHRASE);
  await press(popup, 'Unlock');
  await heading(popup, 'Share with this site?');
  const pseudonym = await popup.$eval('code', (element) => element.textContent);
  // The shop has helmet's headers.
  expect(await popup.evaluate('opener')).toBeNull();
  await press(popup, 'Share');

  await heading(page, `Welcome, ${DETAILS.Nickname}`);
  expect(await page.$eval('code', (element) => element.textContent)).toBe(pseudonym);
  expect(problems).toEqual([]);
});

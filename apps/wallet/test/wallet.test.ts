// The built page in Chromium, against the three issuer processes of `npm start`.

import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { findChromium, launchChromium, startDemo } from '../../../test/support/index.js';

const chromium = findChromium();

describe.skipIf(!chromium)('the wallet page', () => {
  let browser, demo;

  beforeAll(async () => {
    demo = await startDemo('--port', '0');
    browser = await launchChromium(chromium);
  });

  afterAll(async () => {
    demo?.stop();
    await browser?.close();
  });

  async function open({ url = demo.url, prepare = async (_page) => {}, ...options } = {}) {
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    const problems = [];
    const [sent, received] = [[], []];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (entry) => entry.type() === 'error' && problems.push(entry.text()));
    page.on('websocket', (socket) => {
      socket.on('framesent', ({ payload }) => sent.push(payload));
      socket.on('framereceived', ({ payload }) => received.push(payload));
    });
    await prepare(page);
    await page.goto(url);
    return { page, problems, sent, received };
  }

  /** Waits for a step to succeed or fail, and gives what it says. */
  const verdict = (page, step) =>
    page.locator(`#${step}-status:is([data-tone=good], [data-tone=bad])`).textContent();
  const press = (page, name) => page.getByRole('button', { name }).click();
  const message = (page, number) => page.getByLabel(`Message ${number}`, { exact: true });

  test.each(['BBS', 'BBS+'])('gets a blind %s signature and shows part of it', async (label) => {
    const { page, problems, sent } = await open();
    await message(page, 1).fill('a secret that must stay here');
    await page.getByLabel('Scheme').selectOption({ label });
    await press(page, 'Request signature');
    expect(await verdict(page, 'request')).toMatch(/^Issuers \d and \d signed/);
    expect(await page.locator('#issuers .signed').count()).toBe(2);
    expect(await page.locator('#signature').textContent()).toHaveLength(
      label === 'BBS' ? 160 : 224,
    );
    expect(await page.locator('#seen').textContent()).not.toContain('must stay here');
    const traffic = Buffer.concat(sent.map((frame) => Buffer.from(frame)));
    expect(traffic.includes('country: Portugal')).toBe(true);
    expect(traffic.includes('must stay here')).toBe(false);

    await page.getByRole('checkbox', { name: 'country: Portugal' }).check();
    await press(page, 'Prove and verify');
    expect(await verdict(page, 'verify')).toMatch(/^Valid/);
    expect(await page.locator('#verify-messages .withheld').count()).toBe(3);

    await page.getByLabel('Disclosed message 3').fill('country: Spain');
    await press(page, 'Verify again');
    expect(await verdict(page, 'verify')).toMatch(/^Refused/);
    expect(problems).toEqual([]);
  });

  test.each([false, true])('says truly whether signers saw e, hiding it: %s', async (hide) => {
    const { page, problems, sent, received } = await open();
    await page.getByLabel('strong blindness').setChecked(hide);
    await press(page, 'Request signature');
    expect(await verdict(page, 'request')).toMatch(/^Issuers \d and \d signed/);
    const e = Buffer.from(await page.locator('#signature').textContent(), 'hex').subarray(48);
    expect([...sent, ...received].some((frame) => frame.includes(e))).toBe(!hide);
    expect(await page.locator('#seen-signature').textContent()).toMatch(
      hide ? /^No part/ : /^Its number e/,
    );
    await press(page, 'Prove and verify');
    expect(await verdict(page, 'verify')).toMatch(/^Valid/);
    expect(problems).toEqual([]);
  });

  test('keeps markup as text, and fits a phone', async () => {
    const { page, problems } = await open({ viewport: { width: 320, height: 640 } });
    const markup = `<img src=x onerror=alert(1)>${'ü'.repeat(200)}`;
    await message(page, 2).fill(markup);
    await press(page, 'Request signature');
    await page.getByRole('checkbox', { name: markup }).check();
    await press(page, 'Prove and verify');
    expect(await verdict(page, 'verify')).toMatch(/^Valid/);
    expect(await page.locator('#seen li').nth(1).textContent()).toBe(markup);
    expect(await page.locator('main img').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    expect(problems).toEqual([]);
  });

  test('works by keyboard alone', async () => {
    const { page } = await open();
    const tabTo = async (selector) => {
      for (let tabs = 0; (await page.locator(`${selector}:focus`).count()) === 0; tabs++) {
        expect(tabs).toBeLessThan(20);
        await page.keyboard.press('Tab');
      }
    };
    await page.locator('#request-button:enabled').waitFor();
    await tabTo('#request-button');
    await page.keyboard.press('Enter');
    await verdict(page, 'request');
    await tabTo('#disclose-messages input');
    await page.keyboard.press('Space');
    await tabTo('#disclose-form button');
    await page.keyboard.press('Enter');
    expect(await verdict(page, 'verify')).toMatch(/^Valid/);
    expect(await page.getByLabel('Disclosed message 1').inputValue()).toMatch(/^secret/);
  });

  test('signs with one issuer gone, and names the missing ones when two are', async () => {
    const own = await startDemo('--port', '0');
    onTestFinished(own.stop);
    const { page } = await open({ url: own.url });
    await page.locator('#request-button:enabled').waitFor();

    process.kill(own.issuerPids[0], 'SIGKILL');
    await press(page, 'Request signature');
    expect(await verdict(page, 'request')).toMatch(/^Issuers 2 and 3 signed/);

    process.kill(own.issuerPids[2], 'SIGKILL');
    await press(page, 'Request signature');
    expect(await verdict(page, 'request')).toMatch(/issuer 1[^]*issuer 3[^]*\(no-quorum\)$/i);
    expect(await page.locator('#issuers').isVisible()).toBe(false);
  });

  test('says what to do when the committee file is missing', async () => {
    const prepare = (page) =>
      page.route('**/committee.json', (route) => route.fulfill({ status: 404 }));
    const { page } = await open({ prepare });
    expect(await verdict(page, 'committee')).toContain('Run npm start');
  });

  test('says so when the browser has no WebAssembly', async () => {
    const { page } = await open({
      prepare: (page) => page.addInitScript('delete self.WebAssembly'),
    });
    expect(await verdict(page, 'committee')).toMatch(/needs WebAssembly.*\(unsupported-runtime\)$/);
  });
});

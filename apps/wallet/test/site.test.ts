// Sites that ask the built wallet, in Chromium.

import { Verifier } from '@quorate/sdk';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { findChromium } from '../../../test/support/index.js';
import {
  closeWith,
  DETAILS,
  fillIn,
  getCard,
  linesOf,
  signIn,
  startOtherSite,
  unlockPopup,
} from './steps.js';
import {
  button,
  checkScreen,
  createWallet,
  field,
  heading,
  link,
  PASSPHRASE,
  startStage,
  unlockWallet,
  type Stage,
} from './support.js';

const chromium = findChromium();

describe.skipIf(!chromium)('a wallet that a site asks', () => {
  let stage: Stage;
  beforeAll(async () => void (stage = await startStage(chromium)));
  afterAll(() => stage?.close());

  /** Its pages cannot run WebAssembly, so whatever works has run in the worker. */
  async function openWallet(hash = '') {
    const profile = await stage.newProfile();
    await profile.addInitScript(
      'for (const name of ["Instance", "instantiate", "instantiateStreaming"]) delete WebAssembly[name]',
    );
    return stage.openTab(profile, hash);
  }

  async function openSite(wallet, url = stage.demo.shopUrl) {
    const site = await wallet.context().newPage();
    await site.goto(url);
    return site;
  }

  const says = (page, text) => page.getByText(text).first().waitFor();

  test('takes a newcomer from the shop to a card and back, and is known again', async () => {
    const wallet = await openWallet();
    const shop = await openSite(wallet);
    await heading(shop, /Adults only/);
    await checkScreen(shop, 'shop');
    let popup = await signIn(shop);
    await field(popup, 'Passphrase').fill(PASSPHRASE);
    await field(popup, 'Repeat the passphrase').fill(PASSPHRASE);
    await button(popup, 'Create wallet').click();
    await heading(popup, 'You need a card first');
    await checkScreen(popup, 'need-card');
    await button(popup, 'Get a card').click();
    await getCard(popup);
    await button(popup, 'Continue').click();

    await heading(popup, 'Share with this site?');
    expect(await popup.locator('.request-origin strong').innerText()).toBe(
      new URL(shop.url()).origin,
    );
    const consent = await linesOf(popup.locator('.consent'));
    expect(consent).toEqual([
      ...['Your ID card', 'From Demo issuers'],
      ...['It will see', 'Country', 'Portugal', 'Nickname', 'nickname-1'],
      'It will get proof that',
      'Your ID card is genuine and has not expired',
      'It learns which group of issuers signed it, and not the expiry date.',
      'You are 18 or older',
      expect.stringMatching(/^Birth date is \d+ \w+ \d{4} or earlier\.$/),
      'It will know you when you return',
      expect.stringMatching(/^By the pseudonym [0-9a-f]{12}…, which no other site gets\.$/),
      ...['It will learn nothing of', 'Name'],
    ]);
    const pseudonym = await popup.locator('.consent code').innerText();
    await checkScreen(popup, 'consent');
    const posted = popup.waitForRequest('**/.well-known/quorate/response');
    await closeWith(popup, 'Share');
    await heading(shop, 'Welcome, nickname-1');
    expect(
      JSON.parse((await posted).postDataJSON().presentation).credentials[0].attributes,
    ).toEqual({
      country: 'Portugal',
      nickname: 'nickname-1',
    });
    expect(await shop.locator('code').innerText()).toBe(pseudonym);
    await checkScreen(shop, 'shop-inside');

    // With a new card, whose text is markup and would turn what follows it around.
    const nickname = `<img src=x onerror=alert(1)>\u202e${'w'.repeat(80)}`;
    await wallet.reload();
    await unlockWallet(wallet);
    await link(wallet, 'Renew').click();
    await fillIn(wallet, { Nickname: nickname, Name: nickname });
    await button(wallet, 'Renew card').click();
    await heading(wallet, 'Your card is renewed');
    await button(shop, 'Sign out').click();
    popup = await signIn(shop);
    await unlockPopup(popup, PASSPHRASE);
    await heading(popup, 'Share with this site?');
    const showsText = async (page, name, marker) => {
      expect(await page.locator('main bdi').allTextContents()).toContain(
        nickname.replace('\u202e', marker),
      );
      expect(await page.locator('main').textContent()).not.toContain('\u202e');
      expect(await page.locator('main img').count()).toBe(0);
      await checkScreen(page, name);
    };
    await showsText(wallet, 'markup-card', 'U+202E');
    await showsText(popup, 'markup-consent', 'U+202E');
    await closeWith(popup, 'Share');
    await heading(shop, /^Welcome back, /);
    await showsText(shop, 'markup-shop', '\ufffd');
    expect(await shop.locator('code').innerText()).toBe(pseudonym);
  });

  test('takes the origin from the browser, and tells a site nothing unless it shares', async () => {
    const wallet = await openWallet('#/cards/new');
    await createWallet(wallet);
    await getCard(wallet);
    const origin = await startOtherSite(stage.demo.url);
    const site = await openSite(wallet, origin);
    const trust = [await (await fetch(`${stage.demo.url}committee.json`)).json()];
    const shop = new URL(stage.demo.shopUrl).origin;
    const verifier = new Verifier({ origin: shop, trust });
    let requests;
    const ask = async (...queries) => {
      const messages = [];
      requests = [];
      for (const { unchecked = [], ...query } of queries) {
        const request = await verifier.createRequest({ type: 'id-card', ...query });
        // A site need not use the SDK, which would refuse to name the type again.
        request.credentials.push(
          ...unchecked.map((more) => ({ ...request.credentials[0], prove: {}, ...more })),
        );
        requests.push(request);
        messages.push({ type: 'quorate:request', request: JSON.stringify(request), origin: shop });
      }
      await site.evaluate(
        (messages) => Object.assign(window, { messages, heard: [] }) && 0,
        messages,
      );
      const popup = await signIn(site);
      await unlockPopup(popup, PASSPHRASE);
      return popup;
    };
    const ready = { type: 'quorate:ready' };

    let popup = await ask({ prove: { birthDate: { max: '1950-01-01' } } });
    await says(popup, 'Birth date is 1 January 1950 or earlier');
    await checkScreen(popup, 'cannot-answer');
    await closeWith(popup, 'Close');
    expect(await site.evaluate('heard')).toEqual([ready]);

    popup = await ask({
      prove: {
        country: { oneOf: ['Portugal', '<b>\u2066Spain\u200b, Italy'] },
        birthDate: { min: '1980-01-01' },
      },
      pseudonym: { scope: '<i>poll\u202e' },
      unchecked: [{ equal: { name: 'name' } }],
    });
    await heading(popup, 'Share with this site?');
    expect(await linesOf(popup.locator('.consent'))).toEqual(
      expect.arrayContaining([
        'None of your details.',
        expect.stringContaining('Country (card 1) is one of:'),
        'Birth date (card 1) is 1 January 1980 or later',
        'Name (card 2) is the same as Name (card 1)',
        'These cards belong to one wallet',
        'Nickname (card 1) and Nickname (card 2)',
      ]),
    );
    expect(await popup.locator('.exact').allTextContents()).toEqual([
      'Portugal',
      '<b>U+2066SpainU+200B, Italy',
      '<i>pollU+202E',
    ]);
    await checkScreen(popup, 'consent-lists');
    await closeWith(popup, 'Decline');
    expect(await site.evaluate('heard')).toEqual([ready]);

    // Predicates that leave no choice are as good as disclosure.
    const day = DETAILS['Birth date'];
    popup = await ask({
      prove: { country: { oneOf: ['Portugal'] }, birthDate: { min: day, max: day } },
    });
    await heading(popup, 'Share with this site?');
    expect((await popup.locator('.consent dd').allInnerTexts()).sort()).toEqual([
      '17 May 1990',
      'Portugal',
    ]);
    await closeWith(popup, 'Decline');

    // The site claims to be the shop, and follows its request with a greedier one.
    popup = await ask({ disclose: ['country'] }, { disclose: ['name'] });
    await heading(popup, 'Share with this site?');
    expect(await popup.locator('.request-origin strong').innerText()).toBe(origin);
    await button(popup, 'Share').click();
    await heading(popup, 'Now check the site');
    await checkScreen(popup, 'shared');
    await site.waitForFunction('heard.length === 2');
    const { presentation } = await site.evaluate('heard[1]');
    expect(presentation.credentials[0].attributes).toEqual({ country: 'Portugal' });
    await expect(verifier.verify(presentation, { request: requests[0] })).rejects.toMatchObject({
      code: 'invalid-proof',
    });
  });
});

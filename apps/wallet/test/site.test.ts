// Sites that ask the built wallet, in Chromium.

import { Verifier } from '@quorate/sdk';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { findChromium } from '../../../test/support/index.js';
import { PURPOSE, startNewspaper } from './newspaper.js';
import {
  closeWith,
  DETAILS,
  fillIn,
  getCard,
  linesOf,
  openLogin,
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
  openers,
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

  const { openWallet, openSite } = openers(() => stage);
  const says = (page, text) => page.getByText(text).first().waitFor();

  test('takes a newcomer from the shop to a card and back, and is known again', async () => {
    const wallet = await openWallet('', { realKeys: true });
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

  test("gets the demo's resident pass on the way to answering with its W3C copy", async () => {
    const wallet = await openWallet();
    const shop = await openSite(wallet);
    await button(shop, 'Show your resident pass').click();
    const opened = shop.context().waitForEvent('page');
    await link(shop, 'Use a wallet on this device instead').click();
    const tab = await opened;
    await field(tab, 'Passphrase').fill(PASSPHRASE);
    await field(tab, 'Repeat the passphrase').fill(PASSPHRASE);
    await button(tab, 'Create wallet').click();
    await says(tab, 'The site asks for your Resident pass from Demo issuers, and you have none.');
    await button(tab, 'Get a card').click();
    await closeWith(await openLogin(tab), /^Test Senior/);
    await button(tab, 'Get card').click();
    await button(tab, 'Continue').click();
    await button(tab, 'Share').click();
    await shop.getByRole('textbox').fill(await tab.getByText(/^\d{3} \d{3}$/).innerText());
    expect(await shop.getByText(/^You get/).innerText()).toBe('You get free delivery in Kenya.');
  });

  test('reads three free articles, one of them at the second try, and no fourth', async () => {
    const wallet = await openWallet('#/cards/new/id-card');
    await createWallet(wallet);
    await getCard(wallet);
    const shop = await openSite(wallet);
    const read = async () => {
      const opened = shop.waitForEvent('popup');
      await button(shop, 'Read a free article').click();
      await unlockPopup(await opened, PASSPHRASE);
      return opened;
    };
    for (const left of [3, 2, 1]) {
      const popup = await read();
      await says(popup, `You have ${left} of 3 left for Free articles`);
      if (left === 1) {
        await checkScreen(popup, 'consent-ticket');
        await popup.route('**/quorate/response', (route) => route.abort(), { times: 1 });
        await button(popup, 'Share').click();
        await says(popup, 'The site has not confirmed your answer.');
      }
      await closeWith(popup, 'Share');
      await says(shop, 'Here is your free article.');
    }
    await checkScreen(shop, 'shop-article');
    const popup = await read();
    await heading(popup, 'You have no ticket left');
    await checkScreen(popup, 'no-ticket');

    await link(wallet, 'Settings').click();
    await field(wallet, 'This device is').selectOption('Number 2 of 2');
    await checkScreen(wallet, 'devices');
    await popup.reload();
    await unlockPopup(popup, PASSPHRASE);
    await says(popup, 'This device has spent its share of the 3');
  });

  test('takes the origin from the browser, and tells a site nothing unless it shares', async () => {
    const wallet = await openWallet('#/cards/new/id-card');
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

  describe('with the site kit', () => {
    let paper: Awaited<ReturnType<typeof startNewspaper>>;
    beforeAll(async () => void (paper = await startNewspaper()));
    afterAll(() => paper?.close());

    async function newReader() {
      const profile = await stage.newProfile();
      await paper.install(profile);
      return profile;
    }

    /** The page has helmet's headers, but for the opener policy that `coop` names. */
    async function openPaper(profile, query) {
      const page = await profile.newPage();
      await page.goto(`${paper.siteUrl}?${new URLSearchParams(query)}`);
      return page;
    }

    async function ask(site, title = 'Share with this site?') {
      const popup = await signIn(site);
      await unlockPopup(popup, PASSPHRASE);
      await heading(popup, title);
      return popup;
    }

    const outcomes = (site) => site.locator('output').textContent();
    const comesTo = (site, text) =>
      expect.poll(() => outcomes(site), { timeout: 20_000 }).toBe(text);
    const card = (popup, course) => popup.getByRole('radio', { name: `Course: ${course}` });
    const shown = (popup) => popup.locator('.consent dd').allInnerTexts();

    test('a page downloads a few kB of it', () => {
      expect(paper.bundle.length).toBeLessThan(6000);
    });

    test('names the card and its issuers, shares the chosen one, and serves two tabs under helmet', async () => {
      const profile = await newReader();
      const first = await openPaper(profile, { request: 'discount' });
      const second = await openPaper(profile, { request: 'discount' });
      const [popup, other] = [await ask(first), await ask(second)];
      expect(await popup.evaluate('opener')).toBeNull();
      expect(await popup.locator('blockquote').innerText()).toBe(PURPOSE);
      expect((await linesOf(popup.locator('.consent'))).slice(0, 3)).toEqual([
        'Your student card',
        'From The two universities',
        'North University and South University',
      ]);
      expect(await shown(popup)).toEqual(['Physics']);
      await card(popup, 'Law').check();
      await says(popup, 'Your student card expires on');
      expect(await shown(popup)).toEqual(['Law']);
      await checkScreen(popup, 'consent-choice');

      // The visitor asks again, but answers in the earlier window.
      await heading(await signIn(first), 'Unlock your wallet');
      expect(await outcomes(first)).toBe('');
      await closeWith(popup, 'Share');
      await comesTo(first, 'true;true;');
      expect(await outcomes(second)).toBe('');
      await closeWith(other, 'Share');
      await comesTo(second, 'true;');
      expect(paper.seen.answers).toEqual([{ course: 'Law' }, { course: 'Physics' }]);
    });

    test('follows renewals in another tab, and shares what it then shows', async () => {
      const profile = await newReader();
      const site = await openPaper(profile, {
        request: 'discount',
        coop: 'same-origin-allow-popups',
      });
      const popup = await ask(site);
      await card(popup, 'Law').check();
      const wallet = await profile.newPage();
      await wallet.goto(paper.walletUrl);
      await unlockWallet(wallet);
      const renew = async (course) => {
        await wallet
          .locator('.cards > li', { hasText: 'Law' })
          .getByRole('link', { name: 'Renew' })
          .click();
        await field(wallet, 'Course').fill(course);
        await button(wallet, 'Renew card').click();
        await button(wallet, 'See your cards').click();
      };
      await renew('Law');
      await popup.getByText('Your student card expires on').waitFor({ state: 'detached' });
      expect([await shown(popup), await popup.getByRole('alert').count()]).toEqual([['Law'], 0]);
      await renew('Music');
      await says(popup, 'Your cards have changed');
      expect(await shown(popup)).toEqual(['Music']);
      await checkScreen(popup, 'consent-changed');
      await closeWith(popup, 'Share');
      await comesTo(site, 'true;');
      expect(paper.seen.answers).toEqual([{ course: 'Music' }]);
    });

    test('renews an expired card on the way, in a wallet that cuts its opener off', async () => {
      const site = await openPaper(await newReader(), { request: 'archive', coop: 'unsafe-none' });
      paper.settings.walletCoop = 'same-origin';
      const popup = await ask(site, 'Your card has expired');
      await checkScreen(popup, 'card-expired');
      await button(popup, 'Renew card').click();
      await button(popup, 'Back to the request').click();
      await heading(popup, 'Your card has expired');
      await button(popup, 'Renew card').click();
      await field(popup, 'Branch').waitFor();
      await button(popup, 'Renew card').click();
      await button(popup, 'Continue').click();
      await heading(popup, 'Share with this site?');
      expect(await outcomes(site)).toBe('');
      await closeWith(popup, 'Share');
      await comesTo(site, 'true;');
      expect(paper.seen.answers).toEqual([{ branch: 'Main' }]);
    });

    test('tells only its user why it cannot answer: age, clock or a missing card', async () => {
      const profile = await newReader();
      const site = await openPaper(profile, { request: 'wine', coop: 'unsafe-none' });
      let popup = await ask(site, 'Your wallet cannot answer');
      expect(paper.seen.calls.splice(0).at(-1)).toBe('/.well-known/quorate/request');
      expect(await linesOf(popup.locator('.unmet li'))).toEqual([
        expect.stringMatching(/^You are 1[89] or older$/),
        expect.stringMatching(/^Birth date is 31 December \d+ or earlier\.$/),
      ]);
      await checkScreen(popup, 'under-age');

      const setClock = (ahead) =>
        popup.evaluate(
          `Date.now = () => new Date().getTime() + ${ahead}; new BroadcastChannel('quorate-changes').postMessage(null)`,
        );
      await setClock(-30 * 60_000);
      await says(popup, 'It is about 30 minutes behind.');
      await setClock(3 * 3600_000);
      await says(popup, 'It is about 3 hours ahead.');
      await checkScreen(popup, 'wrong-clock');
      // If the wallet's host agrees with the clock, the request is old.
      const headers = { date: new Date(Date.now() + 3 * 3600_000).toUTCString() };
      await popup.route('**/committee.json', (route) => route.fulfill({ headers }));
      await setClock(3 * 3600_000);
      await says(popup, 'The request is out of date.');
      await closeWith(popup, 'Close');
      await comesTo(site, 'false;');
      expect(paper.seen.calls).toEqual([]);

      popup = await ask(await openPaper(profile, { request: 'lunch' }), 'You need a card first');
      await button(popup, 'Get a card').click();
      await field(popup, 'Diet').waitFor();
      await button(popup, 'Back to the request').click();
      await closeWith(popup, 'Close');
    });

    test('delivers although the site and the popup were reloaded, and says if it could not', async () => {
      const profile = await newReader();
      paper.settings.walletCoop = 'same-origin-allow-popups';
      const site = await openPaper(profile, { request: 'discount' });
      let popup = await signIn(site);
      await heading(popup, 'Unlock your wallet');
      await Promise.all([site.reload(), popup.reload()]);
      await unlockPopup(popup, PASSPHRASE);
      paper.settings.isDown = true;
      await button(popup, 'Share').click();
      await says(popup, 'The site has not confirmed your answer.');
      expect(paper.seen.calls).not.toContain('/echo');
      paper.settings.isDown = false;
      await button(popup, 'Share').click();
      await popup.waitForURL(site.url());
      expect(paper.seen.answers).toEqual([{ course: 'Physics' }]);

      popup = await ask(site);
      await site.close();
      paper.settings.isLate = true;
      await button(popup, 'Share').click();
      await heading(popup, 'The site is no longer waiting');
      await checkScreen(popup, 'too-late');
      await closeWith(popup, 'Close');
    });

    test('goes there and back by redirect, but not from another browser', async () => {
      const profile = await newReader();
      const page = await openPaper(profile, { request: 'discount', mode: 'redirect' });
      const own = page.url();
      const answer = async (name) => {
        await unlockPopup(page, PASSPHRASE);
        await button(page, name).click();
      };
      await button(page, 'Sign in with your wallet').click();
      await answer('Decline');
      await page.waitForURL(own);
      expect(paper.seen.answers).toEqual([]);
      await button(page, 'Sign in with your wallet').click();
      await answer('Share');
      await page.waitForURL(own);
      expect(paper.seen.answers).toHaveLength(1);

      await button(page, 'Sign in with your wallet').click();
      await heading(page, 'Unlock your wallet');
      await profile.clearCookies();
      await answer('Share');
      await says(page, 'this browser did not ask for it');
      await checkScreen(page, 'other-browser');
      expect([page.url().includes('#'), paper.seen.answers.length]).toEqual([false, 1]);
    });

    test('a page says in plain words that it is offline, blocked or out of time', async () => {
      const site = await openPaper(await newReader(), { request: 'discount' });
      const press = () => button(site, 'Sign in with your wallet').click();
      await site.route('**/quorate/request', (route) => route.abort(), { times: 1 });
      await press();
      await says(site, 'This site does not answer.');
      await site.route('**/quorate/request', async (route) =>
        route.fulfill({ json: { state: 's', fragment: '#/present?', seconds: 0.1 } }),
      );
      const popup = await signIn(site);
      await says(site, 'The time to answer has run out.');
      await popup.close();
      await site.evaluate('open = () => null');
      await press();
      await says(site, 'Your browser blocked the wallet’s window.');
    });

    test('claims no delivery by postMessage, and never waits without a way out', async () => {
      const profile = await newReader();
      const origin = await startOtherSite(paper.walletUrl);
      const request = await new Verifier({ origin, trust: [paper.file] }).createRequest({
        type: 'student',
      });
      const site = await profile.newPage();
      await site.goto(origin);
      const messages = [{ type: 'quorate:request', request: JSON.stringify(request) }];
      await site.evaluate(`messages = ${JSON.stringify(messages)}`);
      const [first, second] = [await ask(site), await ask(site)];

      await site.reload();
      await site.evaluate('messages = []');
      await button(first, 'Share').click();
      await says(first, 'If its page was reloaded');
      await first.reload();
      await unlockPopup(first, PASSPHRASE);
      await heading(first, 'Waiting for the site');
      await checkScreen(first, 'waiting');
      await closeWith(first, 'Close');

      await site.close();
      await button(second, 'Share').click();
      await heading(second, 'Nothing was sent');
      await second.reload();
      await unlockPopup(second, PASSPHRASE);
      await heading(second, 'The site cannot be reached');
      await checkScreen(second, 'not-reached');
    });
  });
});

// The built wallet and shop in Chromium, against the issuer processes of `npm start`.

import { startLocalCommittee } from '@quorate/issuer';
import { Committee, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { idCard } from '../../../scripts/demo/id-card.mjs';
import { findChromium } from '../../../test/support/index.js';
import {
  closeWith,
  DETAILS,
  fillIn,
  fillInAs,
  getCard,
  linesOf,
  restore,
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
  type Stage,
} from './support.js';

const chromium = findChromium();
const DAY_MS = 86_400_000;

describe.skipIf(!chromium)('the wallet', () => {
  let stage: Stage;
  beforeAll(async () => void (stage = await startStage(chromium)));
  afterAll(() => stage?.close());

  const { openWallet, openSite } = openers(() => stage);
  const says = (page, text) => page.getByText(text).first().waitFor();
  const focused = (page) => page.evaluate('document.activeElement.textContent');
  const issuerPanels = (page) => page.locator('.issuers > li');
  const states = (page) => issuerPanels(page).locator('.badge').allInnerTexts();

  test('says truly what issuers see, goes on with one offline and stops with three', async () => {
    const page = await openWallet('#/cards/new/id-card');
    const sent: Buffer[] = [];
    page.on('websocket', (socket) =>
      socket.on('framesent', ({ payload }) => sent.push(Buffer.from(payload))),
    );
    const flip = async (issuer, checked) => {
      const name = `Issuer ${issuer}`;
      await page.getByRole('switch', { name }).click();
      await page.getByRole('switch', { name, checked }).waitFor();
    };
    onTestFinished(async () => {
      for (const issuer of [1, 3, 4]) {
        const [headers, body] = [{ 'content-type': 'application/json' }, { issuer, online: true }];
        const init = { method: 'POST', headers, body: JSON.stringify(body) };
        await fetch(`${stage.demo.url}demo/issuers`, init);
      }
    });
    await createWallet(page);
    await flip(1, false);
    expect(() => process.kill(stage.demo.issuerPids[0], 0)).toThrow('ESRCH');
    await checkScreen(page, 'get-card');
    await fillIn(page);
    await page.getByText('All that Demo Login tells them').click();
    expect((await linesOf(page.locator('form details'))).join('|')).toMatch(
      /Account\|[\w-]{36}\|.*Address\|Portugal/,
    );
    await checkScreen(page, 'check-details');
    await button(page, 'Get card').click();
    await heading(page, 'Your card is ready');
    expect((await states(page)).sort()).toEqual(['No answer', 'Not needed', 'Signed', 'Signed']);
    await issuerPanels(page).first().getByText('It was sent none of your details.').waitFor();
    const signer = issuerPanels(page).filter({ hasText: 'Signed' }).first();
    expect((await linesOf(signer.locator('.seen'))).join('|')).toMatch(
      /^Saw\|Sign-in\|All that Demo Login told it\|Name\|Test Holder\|Country\|Portugal\|Birth date\|17 May 1990\|Expiry\|.+\|Signature\|One part of it$/,
    );
    expect(await signer.locator('.unseen li').allInnerTexts()).toEqual([
      'Nickname',
      'Your wallet’s secret',
    ]);
    await says(page, 'the issuers’ own reports');
    const plain = Buffer.concat(sent.splice(0));
    expect([plain.includes(DETAILS.Name), plain.includes(DETAILS.Nickname)]).toEqual([true, false]);
    await checkScreen(page, 'card-ready');

    await button(page, 'See your cards').click();
    await link(page, 'Renew').click();
    await fillIn(page);
    await flip(3, false);
    await flip(4, false);
    await field(page, 'Use strong blindness').check();
    await button(page, 'Renew card').click();
    await heading(page, 'No card was issued');
    expect(await page.getByRole('alert').innerText()).toContain(
      'Issuer 1, Issuer 3 and Issuer 4 could not take part.',
    );
    expect(await states(page)).toEqual(['No answer', 'Not asked', 'No answer', 'No answer']);
    await checkScreen(page, 'no-quorum');

    // The switch follows an issuer that is still starting when its screen is left.
    await page.getByRole('switch', { name: 'Issuer 3' }).click();
    await button(page, 'Change details').click();
    await page.getByRole('switch', { name: 'Issuer 3', checked: true }).waitFor();

    // The issuer comes back with its share. Its answer is held up, to see the wait.
    await flip(1, true);
    const pid = () => /Issuer 1 is back: process (\d+)/.exec(stage.demo.printed())?.[1];
    await expect.poll(pid).toBeDefined();
    process.kill(Number(pid()), 'SIGSTOP');
    try {
      await button(page, 'Renew card').click();
      await page.getByRole('progressbar').waitFor();
      await page.getByRole('status').getByText('Tying your account to this wallet…').waitFor();
      await checkScreen(page, 'progress');
    } finally {
      process.kill(Number(pid()), 'SIGCONT');
    }
    await heading(page, 'Your card is renewed');
    expect((await states(page)).sort()).toEqual(['No answer', 'Not needed', 'Signed', 'Signed']);
    expect(await signer.locator('.unseen').innerText()).toContain('Any part of the signature');
    // The oblivious transfer of strong blindness takes tens of kilobytes.
    expect(Buffer.concat(sent).length).toBeGreaterThan(plain.length + 10_000);
    await button(page, 'See your cards').click();
    await heading(page, 'Your cards');
    expect(await page.locator('.card').count()).toBe(1);
  });

  test('marks cards of an earlier run and expired ones', async () => {
    const earlier = await startLocalCommittee({ threshold: 2, size: 2, credentials: [idCard] });
    onTestFinished(earlier.close);
    const committee = await Committee.connect(earlier.file);
    const old = await Wallet.open({ passphrase: PASSPHRASE, store: memoryStore() });
    const attributes = { name: 'Test Holder', country: 'Norway', birthDate: '1990-05-17' };
    await old.request({ committee, type: idCard, attributes: { ...attributes, nickname: 'old' } });
    committee.close();

    const page = await openWallet('', { realKeys: true });
    await button(page, 'Restore a backup').click();
    await restore(page, await old.export(), PASSPHRASE);
    await says(page, 'From an earlier run');
    expect(await link(page, 'Visit the shop').count()).toBe(0);

    const shop = await openSite(page);
    const popup = await signIn(shop);
    await unlockPopup(popup, PASSPHRASE);
    await says(popup, 'Your ID card is from an earlier run of the demo');
    await button(popup, 'Get a card').waitFor();
    await closeWith(popup, 'Close');

    await link(page, 'Get a card').click();
    await button(page, 'ID card').click();
    await getCard(page);
    await button(page, 'See your cards').click();
    expect(await link(page, 'Visit the shop').getAttribute('href')).toBe(stage.demo.shopUrl);
    await checkScreen(page, 'cards');
    const cardStates = () => page.locator('.card .badge').allInnerTexts();
    expect(await cardStates()).toEqual(['Valid', 'From an earlier run']);

    expect(await link(page, 'Renew').count()).toBe(1);

    await page.clock.setFixedTime(Date.now() + 31 * DAY_MS);
    await button(page, 'Delete').last().click();
    await page.getByRole('dialog').getByText('Norway').waitFor();
    await checkScreen(page, 'delete');
    await button(page, 'Delete card').click();
    await expect.poll(cardStates).toEqual(['Expired']);
    expect(await page.locator('.card').innerText()).toMatch(/Portugal[^]*Expired on/);
  });

  test('works by keyboard alone, and keeps the focus in a useful place', async () => {
    const page = await openWallet();
    const tabTo = async (target, key = 'Tab') => {
      await target.waitFor();
      const hasFocus = () => target.evaluate((element) => element === document.activeElement);
      for (let tabs = 0; !(await hasFocus()); tabs++) {
        expect(tabs).toBeLessThan(12);
        await target.page().keyboard.press(key);
      }
      return target.page().keyboard;
    };
    const press = async (target) => (await tabTo(target)).press('Enter');
    const type = async (target, text) => (await tabTo(target)).type(text);
    const isAt = (text, where = page) => expect.poll(() => focused(where)).toBe(text);

    await type(field(page, 'Passphrase'), PASSPHRASE);
    await type(field(page, 'Repeat the passphrase'), `${PASSPHRASE}\n`);
    await heading(page, 'Your cards');
    await isAt('Your cards');
    await press(link(page, 'Get a card'));
    await isAt('Get a card');
    await press(button(page, 'ID card'));
    await isAt('Get your ID card');
    expect(await page.title()).toBe('Get your ID card · Quorate wallet');
    const [login] = await Promise.all([
      page.waitForEvent('popup'),
      press(button(page, 'Sign in with Demo Login')),
    ]);
    await (await tabTo(button(login, /^Test Senior/))).down('Enter').catch(() => undefined);
    await isAt('Check your details');
    await type(field(page, 'Nickname'), DETAILS.Nickname);
    await type(field(page, 'Use strong blindness'), ' ');
    await press(button(page, 'Get card'));
    await says(page, 'Any part of the signature');
    await heading(page, 'Your card is ready');
    await isAt('Your card is ready');
    await press(button(page, 'See your cards'));

    const [shop] = await Promise.all([
      page.context().waitForEvent('page'),
      press(link(page, 'Visit the shop')),
    ]);
    const [popup] = await Promise.all([
      shop.waitForEvent('popup'),
      press(button(shop, 'Sign in with your wallet')),
    ]);
    await heading(popup, 'Unlock your wallet');
    await popup.keyboard.type(`${PASSPHRASE}\n`);
    await heading(popup, 'Share with this site?');
    await (await tabTo(button(popup, 'Share'))).down('Enter');
    await heading(shop, 'Welcome, nickname-1');
    expect(await focused(shop)).toContain('Welcome');

    await (await tabTo(button(page, 'Delete'), 'Shift+Tab')).press('Enter');
    await isAt('Cancel');
    await page.keyboard.press('Escape');
    await isAt('Delete');
    await page.keyboard.press('Enter');
    await press(button(page, 'Delete card'));
    await page.getByRole('status').getByText('Card deleted.').waitFor();
    await isAt('Your cards');
  });

  test('finds its card revoked at the shop, and gets another once that is lifted', async () => {
    const page = await openWallet('#/cards/new/id-card');
    const profile = page.context();
    const signInAgain = (where) => fillInAs(where, 'Test Leaver', 'nickname-2');
    const flip = async (where, checked) => {
      const name = 'Revoke the account';
      await where.getByRole('switch', { name }).click();
      await where.getByRole('switch', { name, checked }).waitFor();
    };
    await createWallet(page);
    await getCard(page, { Name: 'Test Leaver' });
    await button(page, 'See your cards').click();
    await flip(page, true);

    const shop = await openSite(page);
    await profile.addCookies([{ name: 'tracker', value: '1', url: shop.url() }]);
    const [requests, sockets] = [[], []];
    profile.on('request', (request) => requests.push(request));
    profile.on('page', (opened) => opened.on('websocket', (socket) => sockets.push(socket)));
    const popup = await signIn(shop);
    await unlockPopup(popup, PASSPHRASE);
    await heading(popup, 'Your card has been revoked');
    await checkScreen(popup, 'request-revoked');
    const toShop = requests.filter((each) => each.url().startsWith(shop.url()));
    expect(toShop.map((each) => new URL(each.url()).pathname)).toEqual([
      '/.well-known/quorate/request',
      expect.stringMatching(/^\/\.well-known\/quorate\/list\/[\da-f]{64}$/),
    ]);
    const [own, list] = await Promise.all(toShop.map((each) => each.allHeaders()));
    expect(own.cookie).toContain('tracker=1');
    expect([list.cookie, list.referer]).toEqual([undefined, undefined]);
    const expectNoIssuerHeard = () => {
      const isElsewhere = (url) => ![shop.url(), stage.demo.url].some((own) => url.startsWith(own));
      expect([...requests, ...sockets].map((each) => each.url()).filter(isElsewhere)).toEqual([]);
    };
    expectNoIssuerHeard();

    // Near its expiry, a card that was not revoked would have a reminder.
    await page.evaluate(`Date.now = () => new Date().getTime() + ${28 * DAY_MS}`);
    await link(page, 'Backup').click();
    await link(page, 'Cards').click();
    await link(page, 'Get a new card').waitFor();
    expect(await page.locator('.card .badge').allInnerTexts()).toEqual(['Revoked']);
    expect(await page.getByText(/Renew|expires/i).count()).toBe(0);
    await page.getByRole('switch', { checked: true }).waitFor();
    await checkScreen(page, 'cards-revoked');

    await button(popup, 'Get a new card').click();
    await heading(popup, 'Replace your ID card');
    await signInAgain(popup);
    await button(popup, 'Replace card').click();
    await says(popup, 'Your account has been revoked');
    await popup.getByRole('switch', { checked: true }).waitFor();
    await checkScreen(popup, 'account-revoked');
    await flip(popup, false);
    await button(popup, 'Try again').click();
    await heading(popup, 'Your card is ready');
    requests.length = sockets.length = 0;
    await button(popup, 'Continue').click();
    // The request is from before the reset, and its list has only the old card.
    await closeWith(popup, 'Share');
    await heading(shop, 'Welcome, nickname-2');
    expectNoIssuerHeard();
    expect(await page.locator('.card .badge').allInnerTexts()).toEqual(['Valid']);

    // The phone is lost, and there is no backup.
    const next = await openWallet('#/cards/new/id-card');
    await createWallet(next);
    await signInAgain(next);
    await button(next, 'Get card').click();
    await says(next, /Restore that wallet’s backup.*ask the issuers to reset your account/);
    await button(next, 'Reset the account').waitFor();
    await checkScreen(next, 'other-wallet');
    await button(next, 'Reset the account').click();
    await says(next, 'The account is reset.');
    await button(next, 'Try again').click();
    await heading(next, 'Your card is ready');

    // The lost wallet waits for the site's list, gets none, then a false one, and then the true one.
    await button(shop, 'Sign out').click();
    let held;
    await profile.route('**/quorate/list/*', (route) => void (held = route), { times: 1 });
    const lost = await signIn(shop);
    await unlockPopup(lost, PASSPHRASE);
    await says(lost, 'Getting the site’s list of revoked cards…');
    await checkScreen(lost, 'getting-list');
    await held.abort();
    await says(lost, 'The site did not send its list of revoked cards');
    await checkScreen(lost, 'no-list');
    // As long as a list of 10,000.
    const forged = {
      body: Buffer.alloc(32 * 10_002),
      headers: { 'Access-Control-Allow-Origin': '*' },
    };
    await lost.route('**/quorate/list/*', (route) => route.fulfill(forged), { times: 1 });
    await lost.reload();
    await unlockPopup(lost, PASSPHRASE);
    await says(lost, 'is not the one that the issuers signed');
    await checkScreen(lost, 'false-list');
    await lost.reload();
    await unlockPopup(lost, PASSPHRASE);
    await heading(lost, 'Your card has been revoked');
  });

  // It changes the demo's committee for good, so it is the last to get a card.
  test('offers a new version at renewal, and the shop knows the holder by either', async () => {
    const page = await openWallet('#/cards/new/id-card');
    await createWallet(page);
    await getCard(page, { Name: 'Test Mover' });
    await button(page, 'See your cards').click();
    const earlier = await (await fetch(`${stage.demo.url}committee.json`)).json();
    await button(page, 'Move to version 2').click();
    await says(page, 'The issuers would see more than before: City.');
    await checkScreen(page, 'new-version');
    await link(page, 'Renew').click();
    await fillInAs(page, 'Test Mover');
    await says(page, 'The issuers would see more than before: City.');
    await button(page, 'Renew card').click();
    await button(page, 'See your cards').click();
    await says(page, 'An earlier version, kept for sites');
    expect(await link(page, 'Renew').count()).toBe(1);
    await checkScreen(page, 'two-versions');

    const shop = await openSite(page);
    const popup = await signIn(shop);
    await unlockPopup(popup, PASSPHRASE);
    expect(await popup.getByRole('radio', { name: /Test City/ }).isChecked()).toBe(true);
    const pseudonym = await popup.locator('.consent code').innerText();
    await popup.getByRole('radio').last().check();
    expect(await popup.getByRole('radio', { name: /Test City/ }).isChecked()).toBe(false);
    expect(await popup.locator('.consent code').innerText()).toBe(pseudonym);
    await checkScreen(popup, 'consent-versions');
    await popup.getByRole('radio').first().check();
    await closeWith(popup, 'Share');
    await heading(shop, 'Welcome, nickname-1');

    // Once the old card has expired, a renewal is no use at a site that knows only its version.
    const origin = await startOtherSite(stage.demo.url);
    const verifier = new Verifier({ origin, trust: [earlier], revocation: false });
    const request = await verifier.createRequest({ type: 'id-card' });
    const later = Date.now() + 32 * DAY_MS;
    const json = JSON.stringify({ ...request, time: Math.floor(later / 1000) });
    await page.clock.setFixedTime(later);
    const site = await openSite(page, origin);
    await site.evaluate(
      `messages = ${JSON.stringify([{ type: 'quorate:request', request: json }])}`,
    );
    const late = await signIn(site);
    await unlockPopup(late, PASSPHRASE);
    await says(late, 'Your ID card has expired, and a new one would not help here');
    expect(await late.getByRole('button').allInnerTexts()).toEqual(['Close']);
    await checkScreen(late, 'old-site');
  });

  test('says what to do when the committee file is missing', async () => {
    const profile = await stage.newProfile();
    await profile.route('**/committee.json', (route) => route.fulfill({ status: 404 }));
    const page = await stage.openTab(profile);
    expect(await page.getByRole('alert').innerText()).toContain('reload this page');
  });
});

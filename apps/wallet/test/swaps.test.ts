import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { findChromium } from '../../../test/support/index.js';
import { cheapKeys } from './cheap-keys.js';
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
import { connectChains, type Chains } from './swaps/chains.js';
import { fileOfAnotherRun } from './swaps/old-file.js';
import {
  addressOf,
  expectBalances,
  fund,
  getCoins,
  keepPaying,
  offerLinks,
  pasteOffer,
  pay,
  removeSwap,
  saveRecovery,
  shownBalances,
  text,
  typeAmounts,
} from './swaps/steps.js';

const ELSEWHERE = `0x${'12'.repeat(20)}`;
const chromium = findChromium();
let stage: Stage;
let chains: Chains;

/** A new profile with a new wallet, on the swap screen. */
async function arrive(hash = '#/swaps'): Promise<Page> {
  const profile = await stage.newProfile();
  await profile.addInitScript(cheapKeys);
  const page = await stage.openTab(profile, hash);
  // Five profiles share the machine, and a step may wait on two of them.
  profile.setDefaultTimeout(90_000);
  await createWallet(page);
  return page;
}

/** Gives the tabs of both sides. */
async function singleSwap(): Promise<[Page, Page]> {
  const alice = await arrive();
  await heading(alice, 'No swaps yet');
  await checkScreen(alice, 'swaps-empty');
  await link(alice, 'Make an offer').click();
  await typeAmounts(alice, 0, '1,500', '2');
  await button(alice, 'Create offer').click();
  await text(alice, '1,500 could mean 1500 or 1.500.');
  await checkScreen(alice, 'swaps-offer');
  await typeAmounts(alice, 0, ' 1,5 ', '2.000000000000000001');
  await alice.keyboard.press('Enter');
  await text(alice, /^You need 1.5 RED to swap and about [\d.]+ RED for fees, and have 0 RED/);
  await getCoins(alice);
  for (const [red, blue, complaint] of [
    ['9.999', '2', 'You need 9.999 RED to swap and about'],
    ['1', '9'.repeat(30), 'That amount is too large.'],
    ['1', '0.0000001', /^Fees would eat so little. Type at least [\d.]+ BLUE/],
  ] as const) {
    await typeAmounts(alice, 0, red, blue);
    await button(alice, 'Create offer').click();
    await text(alice, complaint);
  }
  await typeAmounts(alice, 0, '1.5', '2.000000000000000001');
  await button(alice, 'Create offer').click();
  const [offer] = await offerLinks(alice);

  const bob = await arrive(new URL(offer).hash);
  await heading(bob, 'Check the offer');
  const terms = await bob.locator('.trade :is(dt, dd)').allTextContents();
  expect(terms).toEqual(['You give', '2.000000000000000001 BLUE', 'You get', '1.5 RED']);
  await text(bob, 'only if the swap fails');
  await Promise.all([checkScreen(alice, 'swaps-share'), checkScreen(bob, 'swaps-terms')]);
  await getCoins(bob);
  await button(bob, 'Accept offer').click();
  await heading(bob, 'Save the recovery file');
  await checkScreen(bob, 'swaps-save');
  await link(bob, 'Backup').click();
  await text(bob, 'It is your turn in a swap');
  await expect.poll(() => bob.title()).toMatch(/^\(Your turn\) /);
  await checkScreen(bob, 'swaps-your-turn');
  await link(bob, 'Go to the swap').click();
  await Promise.all([fund(alice), saveRecovery(bob)]);
  await heading(bob, 'Lock your coins');
  await bob.getByText('Pay from another wallet').click();
  expect(await link(bob, 'Open in a wallet').getAttribute('href')).toMatch(
    /^ethereum:0x\w{40}@1337\?value=2\d{18}$/,
  );
  await checkScreen(bob, 'swaps-pay');
  await pay(bob, 'Lock your coins');

  // Bob leaves with his coins paid in, and the swap waits for him.
  await bob.close();
  const back = await stage.openTab(bob.context(), '#/swaps');
  await unlockWallet(back);
  await heading(back, 'Save the recovery file again');
  await expectBalances(back, chains, { RED: ['10'], BLUE: ['8', '2.000000000000000001'] });
  await saveRecovery(back);
  await text(alice, 'You got 2.000000000000000001 BLUE for 1.5 RED');
  await text(back, 'You got 1.5 RED for 2.000000000000000001 BLUE');
  await expectBalances(alice, chains, { RED: ['8.5'], BLUE: ['12'] });
  await expectBalances(back, chains, { RED: ['11.5'], BLUE: ['8'] });
  expect((await chains.BLUE.follow(await addressOf(back))).payments).toBe(1);
  expect((await chains.RED.follow(await addressOf(back))).payments).toBe(0);
  await checkScreen(alice, 'swaps-swapped');
  await Promise.all([alice, back].map((page) => removeSwap(page, chains)));
  return [alice, back];
}

/** Of three offers, one finds no taker. */
async function batchOfTwo(): Promise<void> {
  const [carol, dave, erin] = await Promise.all([arrive(), arrive(), arrive()]);
  await Promise.all([carol, dave, erin].map(getCoins));
  await link(carol, 'Make an offer').click();
  await button(carol, 'Add a counterparty').click();
  await button(carol, 'Add a counterparty').click();
  await typeAmounts(carol, 2, '1', '1');
  await typeAmounts(carol, 0, '1', '3');
  await typeAmounts(carol, 1, '2', '5');
  await checkScreen(carol, 'swaps-batch-offer');
  await button(carol, 'Create 3 offers').click();
  const offers = await offerLinks(carol);

  await pasteOffer(dave, offers[0].slice(0, -9));
  await text(dave, 'This is not a whole offer');
  await checkScreen(dave, 'swaps-paste');
  await pasteOffer(dave, offers[0]);
  await button(dave, 'Accept offer').click();
  await heading(dave, 'Waiting for the rest of the batch');
  await pasteOffer(erin, offers[0]);
  await text(erin, 'Someone else has accepted this offer.');
  await Promise.all([checkScreen(dave, 'swaps-batch-wait'), checkScreen(erin, 'swaps-taken')]);
  await link(erin, 'Swaps').last().click();
  await pasteOffer(erin, offers[1].slice(offers[1].indexOf('quorate-swap:')));
  await checkScreen(carol, 'swaps-batch-share');
  await button(erin, 'Accept offer').click();
  await button(carol, 'Go on without swap 3').click();
  await button(carol, 'Leave it out').click();

  await Promise.all([fund(dave), fund(erin), saveRecovery(carol).then(() => keepPaying(carol))]);
  await heading(carol, 'Waiting for their signature');
  await Promise.all([dave, erin].map((taker) => heading(taker, 'Save the recovery file again')));
  await expectBalances(carol, chains, { RED: ['7', '3'], BLUE: ['10'] });
  await checkScreen(carol, 'swaps-batch');
  await Promise.all([dave, erin].map(saveRecovery));
  await Promise.all([carol, dave, erin].map((page) => text(page, /^(Partly s|S)wapped$/)));
  await expectBalances(carol, chains, { RED: ['7'], BLUE: ['18'] });
  expect((await chains.RED.follow(await addressOf(carol))).payments).toBe(2);
  await expectBalances(dave, chains, { RED: ['11'], BLUE: ['7'] });
  await expectBalances(erin, chains, { RED: ['12'], BLUE: ['5'] });
  await pasteOffer(dave, offers[2]);
  await text(dave, 'This offer has been withdrawn.');

  await tokenSwap(dave, erin);

  await link(carol, 'Make an offer').click();
  await typeAmounts(carol, 0, '1', '1');
  await button(carol, 'Create offer').click();
  await pasteOffer(erin, (await offerLinks(carol))[0]);
  await button(erin, 'Accept offer').click();
  await Promise.all([fund(carol), saveRecovery(erin)]);
  await heading(erin, 'Lock your coins');
  await button(carol, 'Call off').click();
  await button(carol, 'Call it off').click();
  await text(erin, 'If a payment of yours is still on its way');
  await text(erin, 'The other side has withdrawn');
  await checkScreen(erin, 'swaps-withdrawn');
  await Promise.all([carol, dave, erin].map((page) => page.close()));
}

async function tokenSwap(seller: Page, buyer: Page): Promise<void> {
  await link(seller, 'Swaps').last().click();
  await link(seller, 'Make an offer').click();
  await field(seller, 'Direction').selectOption('Give DOLLAR, get RED');
  for (const [amount, complaint] of [
    ['2.0000001', 'DOLLAR has at most 6 decimals.'],
    ['11', 'You need 11 DOLLAR to swap, and have 10 DOLLAR.'],
    ['2.500001', 'Share the offer'],
  ]) {
    await typeAmounts(seller, 0, amount, '1');
    await button(seller, 'Create offer').click();
    await text(seller, complaint);
  }
  await pasteOffer(buyer, (await offerLinks(seller))[0]);
  await Promise.all([text(buyer, /^DOLLAR is the token 0x\w{40} on/), text(buyer, 'Paid by them')]);
  await checkScreen(buyer, 'swaps-token-terms');
  await button(buyer, 'Accept offer').click();
  await Promise.all([seller, buyer].map(saveRecovery));
  await pay(seller, 'Pay a deposit for fees');
  await pay(seller, 'Lock your coins');
  await pay(buyer, 'Lock your coins');
  await saveRecovery(buyer);
  await text(buyer, 'You got 2.500001 DOLLAR for 1 RED');
  const dollars = async (page: Page) => (await shownBalances(page, 'DOLLAR')).available;
  await expect
    .poll(() => Promise.all([seller, buyer].map(dollars)), { timeout: 15_000 })
    .toEqual(['7499999', '12500001']);
  await checkScreen(buyer, 'swaps-token');
}

/** Gives the rest of the journey, which moves the clocks and so must wait for the other swaps. */
async function walkAway([alice, bob]: [Page, Page]): Promise<() => Promise<void>> {
  await link(alice, 'Make an offer').click();
  await typeAmounts(alice, 0, '4', '1');
  await button(alice, 'Create offer').click();
  const [offer] = await offerLinks(alice);

  const tab = await stage.openTab(alice.context(), new URL(offer).hash);
  await unlockWallet(tab);
  await heading(tab, 'Your swaps are running in another tab');
  await checkScreen(tab, 'swaps-second-tab');
  await button(tab, 'Run them here instead').click();
  await text(tab, 'This is your own offer');
  await heading(alice, 'Your swaps are running in another tab');
  await tab.close();

  await pasteOffer(bob, offer);
  await button(bob, 'Accept offer').click();
  const [file] = await Promise.all([saveRecovery(bob), saveRecovery(alice)]);
  await heading(alice, 'Lock your coins');
  await bob.close();
  await pay(alice, 'Lock your coins');
  await text(alice, 'Yours are locked, and now it is their turn.');
  await button(alice, 'Lock').click();
  await heading(alice, 'Lock during a swap?');
  await button(alice, 'Cancel').click();
  await button(alice, 'Call off').click();
  await checkScreen(alice, 'swaps-call-off');
  await button(alice, 'Call it off').click();
  await heading(alice, 'Waiting for your lock to open');
  expect(await alice.locator('.next-step time').textContent()).toMatch(/, in\s1\sh\s4\d\smin$/);
  await checkScreen(alice, 'swaps-refunding');

  return async () => {
    await expectBalances(alice, chains, { RED: ['4.5', '4'], BLUE: ['12'] });
    await button(alice, 'Skip ahead to the refund').click();
    await text(alice, 'Your 4 RED came back');
    await expectBalances(alice, chains, { RED: ['8.5'], BLUE: ['12'] });
    await checkScreen(alice, 'swaps-refunded');

    // Any wallet can settle Bob's side from his file.
    await link(alice, 'Use a recovery file').click();
    const buffer = Buffer.from(file);
    await field(alice, 'Recovery file').setInputFiles({ name: 'swap.json', mimeType: '', buffer });
    await button(alice, 'Restore the swap').click();
    await text(alice, /from another wallet/);
    await checkScreen(alice, 'swaps-restore');
    await field(alice, 'The file’s passphrase').fill(PASSPHRASE);
    await field(alice, 'Send my coins to (optional)').fill('alice.eth');
    await button(alice, 'Restore the swap').click();
    await text(alice, 'Names are not looked up.');
    await field(alice, 'Send my coins to (optional)').fill(ELSEWHERE);
    await button(alice, 'Restore the swap').click();
    await text(alice, 'None of your coins were locked.');

    await link(alice, 'Use a recovery file').click();
    const old = { name: 'old.json', mimeType: '', buffer: Buffer.from(fileOfAnotherRun(offer)) };
    await field(alice, 'Recovery file').setInputFiles(old);
    await button(alice, 'Restore the swap').click();
    await text(alice, 'This file is from an earlier run of the demo.');
    await link(alice, 'Swaps').last().click();
    await heading(alice, 'Swaps');
    expect(await alice.locator('article.swap').count()).toBe(2);
  };
}

describe.skipIf(!chromium)('the swap screen in Chromium', () => {
  beforeAll(async () => {
    stage = await startStage(chromium);
    chains = await connectChains(stage.demo.url);
  });
  afterAll(() => stage?.close());

  // One test, since the journeys mostly wait for blocks and can share that time.
  test('a swap with a tab closed midway, a batch of two, a token and a refund', async () => {
    const [refund] = await Promise.all([singleSwap().then(walkAway), batchOfTwo()]);
    await refund();
  }, 600_000);

  test('the clock refuses a skip that is no whole number of seconds up to a day', async () => {
    for (const seconds of [0, -5, 1.5, '60', 86_401]) {
      const answer = await fetch(new URL('/clock', stage.demo.url), {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ seconds }),
      });
      expect([answer.status, (await answer.json()).error]).toEqual([
        400,
        'seconds must be a whole number from 1 to 86400.',
      ]);
    }
  });
});

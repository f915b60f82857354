// The wallet as `quorate wallet` writes it, for a committee with several types and no provider.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startLocalCommittee } from '@quorate/issuer';
import express from 'express';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { writeWallet } from '../../../packages/issuer/src/cli/wallet/site.js';
import { listenOnLoopback } from '../../../scripts/demo/loopback.mjs';
import { findChromium, launchChromium } from '../../../test/support/index.js';
import { linesOf } from './steps.js';
import { button, checkScreen, createWallet, field, heading, link } from './support.js';

const chromium = findChromium();
const DAY_MS = 86_400_000;
const credentials = [
  {
    type: 'member',
    attributes: {
      fullName: 'string',
      born: 'date',
      level: 'integer',
      voting: 'boolean',
      badge: { type: 'bytes', optional: true },
    },
  },
  { type: 'guest-pass', attributes: { host: 'string' } },
];
const names = {
  committee: '<b>Clubs</b>',
  types: {
    member: { name: 'Club card', attributes: { born: 'Date of birth' }, order: ['fullName'] },
  },
};

describe.skipIf(!chromium)('the static wallet', () => {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-wallet-'));
  const [problems, sockets] = [[], []];
  let local, server, browser, page, decide;

  beforeAll(async () => {
    const policy = (request) => decide(request);
    local = await startLocalCommittee({ threshold: 2, size: 2, credentials, names, policy });
    await writeWallet(folder, local.file);
    server = await listenOnLoopback('localhost', 0);
    server.serve(
      express()
        .use('/under/a/path', express.static(folder))
        .get('/', (_, response) => response.send('<iframe src="/under/a/path/"></iframe>')),
    );
    browser = await launchChromium(chromium);
    page = await browser.newPage({ reducedMotion: 'reduce' });
    page.on('websocket', (socket) => sockets.push(socket));
    page.on('pageerror', (error) => problems.push(error));
    page.on('console', (entry) => entry.type() === 'error' && problems.push(entry.text()));
    await page.goto(`${server.url}under/a/path/#/cards/new`);
    await createWallet(page);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), server?.close(), local?.close()]);
    rmSync(folder, { recursive: true });
    expect(problems).toEqual([]);
  });

  const says = (text) => page.getByText(text).first().waitFor();
  const dayIn = (days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

  test('makes its forms and cards from the definitions, and takes no absurd value', async () => {
    await button(page, 'Guest pass').click();
    await field(page, 'Host').waitFor();
    await button(page, 'All cards').click();
    await checkScreen(page, 'choose-type');
    await button(page, 'Club card').click();
    const good = {
      'Full name': ' Test Member ',
      'Date of birth': '1990-05-17',
      Level: '3',
      Badge: '',
    };
    for (const [label, text] of Object.entries(good)) await field(page, label).fill(text);
    for (const [label, text, fault] of [
      ['Full name', '   ', 'Fill this in.'],
      ['Badge', 'abc', 'Give pairs of'],
      ['Date of birth', '0090-05-17', 'Give the year in four digits.'],
      ['Date of birth', '2090-05-17', 'between 1900 and today'],
      ['Level', '3.5', 'Give a whole number'],
    ]) {
      await field(page, label).fill(text);
      await button(page, 'Get card').click();
      await says(fault);
      await field(page, label).fill(good[label]);
    }
    await button(page, 'Get card').click();
    await says('Fill this in.');
    await checkScreen(page, 'any-form');
    await field(page, 'Voting').selectOption('No');

    decide = () => ({ allow: false, reason: 'Pay your <i>fee</i> first.' });
    await button(page, 'Get card').click();
    await heading(page, 'No card was issued');
    expect(await page.getByRole('alert').innerText()).toMatch(
      /said no\sPay your <i>fee<\/i> first.$/,
    );
    await checkScreen(page, 'refused');
    decide = () => ({ allow: true, validUntil: dayIn(5) });
    await button(page, 'Try again').click();
    await heading(page, 'Your card is ready');
    expect((await linesOf(page.locator('.card'))).join('|')).toMatch(
      /^Club card\|Valid\|Full name\|Test Member\|Date of birth\|17 May 1990\|Level\|3\|Voting\|No\|From <b>Clubs<\/b>\./,
    );
    await button(page, 'See your cards').click();
  });

  test('reminds of an expiry, and Back after the renewal leads to no blank form', async () => {
    await says('Your Club card expires on');
    await checkScreen(page, 'expiry-reminder');
    decide = () => true;
    await button(page, 'Renew now').click();
    await field(page, 'Level').fill('4');
    await button(page, 'Renew card').click();
    await heading(page, 'Your card is renewed');
    const finished = page.url();
    await button(page, 'See your cards').click();
    await heading(page, 'Your cards');
    expect(await page.getByText('Your Club card expires on').count()).toBe(0);
    await page.goBack();
    await heading(page, 'Your cards');
    await page.goto(finished);
    await expect.poll(() => page.url()).toMatch(/#\/cards$/);
  });

  test('follows a slow renewal that was left, and a deletion wins against one', async () => {
    const leaveRenewal = async (level) => {
      const waiting = [];
      decide = () => new Promise((resolve) => waiting.push(resolve));
      await link(page, 'Renew').click();
      await field(page, 'Level').fill(level);
      await button(page, 'Renew card').click();
      await expect.poll(() => waiting.length, { timeout: 15_000 }).toBe(2);
      await link(page, 'Cards').click();
      await button(page, 'Delete').click();
      return () => waiting.forEach((resolve) => resolve(true));
    };
    (await leaveRenewal('55'))();
    await page.locator('.card').getByText('55').waitFor();
    expect(await page.getByRole('dialog').count()).toBe(0);

    const finish = await leaveRenewal('66');
    await button(page, 'Delete card').click();
    await heading(page, 'No cards yet');
    const closed = new Promise((resolve) => sockets.at(-1).on('close', resolve));
    finish();
    await closed;
    await link(page, 'Backup').click();
    await link(page, 'Cards').click();
    await heading(page, 'No cards yet');
  });

  test('does not run in a frame', async () => {
    await page.goto(server.url);
    await page.frameLocator('iframe').getByText('It does not run inside another page.').waitFor();
  });
});

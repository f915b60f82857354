// Follows docs/deploy.md from the installed tarballs, with its addresses moved to loopback.

import { appendFileSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import express from 'express';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';

import { closeWith, linesOf, openLogin } from '../../apps/wallet/test/steps.js';
import { button, checkScreen, field, heading, PASSPHRASE } from '../../apps/wallet/test/support.js';
import { startOpenId } from '../../packages/issuer/test/support/open-id.js';
import { freePort } from '../../packages/issuer/test/support/operators.js';
import { listenOnLoopback } from '../../scripts/demo/loopback.mjs';
import { findChromium } from '../support/chromium.js';
import { matches, read, root } from '../support/manual.js';
import { run, start } from './support/commands.js';
import { folders } from './support/folders.js';

const executablePath = findChromium();
const UNIVERSITIES = ['north', 'south', 'west'];
const ACCOUNTS = {
  student: { name: 'Test Student', study_year: '3' },
  staff: { name: 'Test Staff' },
};
const base = join(folders.base, 'deploy');

/** A folder in which the packages are installed. */
function project(name) {
  const modules = join(base, name, 'node_modules');
  mkdirSync(modules, { recursive: true });
  for (const each of ['.bin', '@quorate'])
    symlinkSync(join(folders.tarballs, 'node_modules', each), join(modules, each));
  for (const each of ['express', 'helmet'])
    symlinkSync(join(root, 'node_modules', each), join(modules, each));
  return join(base, name);
}

async function followGuide() {
  const wallet = await listenOnLoopback('localhost', 0);
  onTestFinished(wallet.close);
  const news = `http://127.0.0.1:${await freePort()}`;
  const moved = {
    'https://wallet.example': wallet.origin,
    'https://news.example': news,
    'listen(3000': `listen(${new URL(news).port}, '127.0.0.1'`,
    '/mnt/backup': base,
  };
  const [logins, own] = [{}, {}];
  for (const id of UNIVERSITIES) {
    logins[id] = await startOpenId({
      id,
      accounts: ACCOUNTS,
      wallet: wallet.url,
      clientId: 'quorate-wallet',
    });
    onTestFinished(logins[id].close);
    moved[`https://login.${id}.example`] = logins[id].issuer;
    moved[`wss://issuer.${id}.example`] = `ws://127.0.0.1:${await freePort()}`;
    own[id] = project(id);
  }
  const move = (text) => Object.entries(moved).reduce((all, pair) => all.replaceAll(...pair), text);
  const blocks = (language) =>
    matches(read('docs/deploy.md'), new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}$`, 'gms'));
  const [init, propose, approve, keygen, serve, publish, site, ...more] = blocks('sh')
    .join('')
    .trim()
    .split('\n');
  expect(more).toEqual([]);
  // Three issuers on one machine cannot share the default port for metrics.
  const env = { QUORATE_MONITORING: 'off', QUORATE_THREADS: '0' };
  const inShell = (folder, line) => run(folder, ['sh', '-c', move(line)], env);
  const keepRunning = async (folder, line, ready) =>
    onTestFinished((await start(folder, move(line).split(' '), ready, env)).stop);
  const everyone = (step) => Promise.all(UNIVERSITIES.map((id) => step(own[id], id)));

  await everyone(async (folder, id) => {
    await inShell(folder, init.replaceAll('north', id));
    appendFileSync(join(folder, 'quorate.yaml'), move(blocks('yaml')[0]));
    cpSync(join(folder, 'card.json'), join(own.north, `${id}.json`));
  });
  const [, fingerprint] = /^Fingerprint: (.*)$/m.exec(await inShell(own.north, propose));
  await everyone(async (folder) => {
    if (folder !== own.north)
      cpSync(join(own.north, 'proposal.json'), join(folder, 'proposal.json'));
    await inShell(folder, approve.replace('FINGERPRINT', fingerprint));
    await inShell(folder, keygen);
  });
  await everyone((folder) => keepRunning(folder, serve, /"listening"/));
  expect(await inShell(own.west, publish)).toContain(`${wallet.url}sign-in/south/`);
  wallet.serve(express().use(express.static(join(own.west, 'wallet'))));

  const paper = project('news');
  mkdirSync(join(paper, 'public'));
  cpSync(join(own.south, 'committee.json'), join(paper, 'committee.json'));
  for (const code of [...blocks('mjs'), ...blocks('html')])
    writeFileSync(join(paper, code.split(/\s/)[1]), move(code));
  await keepRunning(paper, site, /Listening/);
  return { news, logins, quorate: (id, ...words) => run(own[id], ['quorate', ...words], env) };
}

async function openProfile(name) {
  const options = {
    executablePath,
    args: ['--disable-gpu', '--disable-quic'],
    reducedMotion: 'reduce',
  };
  const profile = await chromium.launchPersistentContext(join(base, name), options);
  onTestFinished(() => profile.close());
  profile.setDefaultTimeout(60_000);
  // The provider's own pages would load a font from the web.
  await profile.route(/^https:/, (route) => route.abort());
  return profile;
}

async function askForDiscount(profile, news) {
  const site = await profile.newPage();
  await site.goto(news);
  const [popup] = await Promise.all([
    profile.waitForEvent('page'),
    button(site, 'Get the student discount').click(),
  ]);
  return { site, popup };
}

async function newWallet(popup) {
  for (const label of ['Passphrase', 'Repeat the passphrase'])
    await field(popup, label).fill(PASSPHRASE);
  await button(popup, 'Create wallet').click();
  await button(popup, 'Get a card').click();
}

async function signInAs(popup, account) {
  const login = await openLogin(popup, 'South University');
  await login.locator('[name=login]').fill(account);
  await login.locator('[name=password]').fill('any');
  await button(login, 'Sign-in').click();
  await closeWith(login, 'Continue');
}

async function share({ site, popup }) {
  await button(popup, 'Share').click();
  return site.getByText('Your code is').innerText();
}

test.skipIf(!executablePath)(
  'a student gets a card, and one discount, and a new card after a reset',
  async () => {
    const { news, logins, quorate } = await followGuide();
    let profile = await openProfile('student');
    let visit = await askForDiscount(profile, news);
    await newWallet(visit.popup);
    await checkScreen(visit.popup, 'deploy-providers');
    await signInAs(visit.popup, 'student');
    await heading(visit.popup, 'Check your details');
    expect(await visit.popup.getByRole('textbox').count()).toBe(0);
    await button(visit.popup, 'Get card').click();
    await heading(visit.popup, 'Your card is ready');
    expect((await linesOf(visit.popup.locator('.card'))).join('|')).toMatch(
      /^Student card\|Valid\|Name\|Test Student\|University\|South\|Year of study\|3\|From Student Card Alliance/,
    );
    await button(visit.popup, 'Continue').click();
    await heading(visit.popup, 'Share with this site?');
    expect(await visit.popup.locator('main').innerText()).toMatch(
      /half the price[^]*Student Card Alliance/,
    );
    await checkScreen(visit.popup, 'deploy-consent');
    const code = await share(visit);
    expect(logins.south.requests.filter((path) => path === '/token')).toHaveLength(1);

    // The card is on the disk. The newspaper's cookie has gone with the browser.
    await profile.close();
    profile = await openProfile('student');
    expect((await profile.cookies(news)).map(({ name }) => name)).not.toContain('discount');
    visit = await askForDiscount(profile, news);
    await field(visit.popup, 'Passphrase').fill(PASSPHRASE);
    await button(visit.popup, 'Unlock').click();
    expect(await share(visit)).toBe(code);
    await profile.close();

    profile = await openProfile('second');
    const { popup } = await askForDiscount(profile, news);
    await newWallet(popup);
    await signInAs(popup, 'staff');
    await popup.getByText('South University did not give what this card needs').waitFor();
    await checkScreen(popup, 'deploy-no-claims');
    await profile.clearCookies();
    await signInAs(popup, 'student');
    await button(popup, 'Get card').click();
    await popup.getByText('Your account has its cards in another wallet').waitFor();
    await checkScreen(popup, 'deploy-second-wallet');

    const audit = (await quorate('north', 'audit', '--json')).trim().split('\n').map(JSON.parse);
    const { account } = audit.find(({ event }) => event === 'enrolled').details;
    expect(await quorate('north', 'reset', account)).toContain('it takes 2 operators');
    expect(await quorate('west', 'reset', account)).toContain('Done.');
    await button(popup, 'Try again').click();
    await heading(popup, 'Your card is ready');
  },
);

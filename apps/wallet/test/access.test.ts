// The ways into the built wallet in Chromium: passphrases, passkeys, backups and several tabs.

import { readFile } from 'node:fs/promises';

import { backupId, memoryStore, Wallet } from '@quorate/sdk';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { newState } from '../../../packages/sdk/src/wallet/state.js';
import { storeUnder } from '../../../packages/sdk/test/support/vault.js';
import { findChromium } from '../../../test/support/index.js';
import { DETAILS, getCard, restore, signIn, unlockPopup } from './steps.js';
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
import { getCoins, offerLinks, text as says, typeAmounts } from './swaps/steps.js';

const chromium = findChromium();
const NEW_PASSPHRASE = 'cedar tulip radio sleet';
const ERASE = 'Erase the wallet that is in this browser';
const REMINDER = 'Your browser may erase this wallet';

const gone = (page: Page, text: string) => page.getByText(text).waitFor({ state: 'detached' });
const focused = (page: Page) => page.evaluate('document.activeElement.textContent');

/** Presses a button, and gives the text of the file that comes of it. */
async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFile(await file.path(), 'utf8');
}

async function saveBackup(page: Page, passphrase: string): Promise<string> {
  await button(page, 'Download backup').click();
  await field(page, 'Your passphrase').fill(passphrase);
  return download(page, 'Download');
}

async function changePassphrase(page: Page, current: string, next: string): Promise<void> {
  await field(page, 'Current passphrase').fill(current);
  await field(page, 'New passphrase').fill(next);
  await field(page, 'Repeat the new passphrase').fill(next);
  await button(page, 'Change passphrase').click();
}

/** Chromium gives each tab authenticators of its own. */
async function plugIn(page: Page, { hasPrf = true } = {}) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const options = { protocol: 'ctap2', transport: 'internal', hasPrf } as const;
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: { ...options, hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
  });
  return {
    verifies: (isUserVerified: boolean) =>
      devtools.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified }),
    unplug: () => devtools.send('WebAuthn.removeVirtualAuthenticator', { authenticatorId }),
  };
}

describe.skipIf(!chromium)('access to the wallet', () => {
  let stage: Stage;
  beforeAll(async () => void (stage = await startStage(chromium)));
  afterAll(() => stage?.close());
  const { openWallet } = openers(() => stage);

  test('it is created, backed up and restored, and mistakes and old backups lose nothing', async () => {
    // WebKitGTK has no navigator.storage.
    const page = await openWallet('', { script: 'delete Navigator.prototype.storage' });
    await heading(page, 'Create your wallet');
    await checkScreen(page, 'create');
    for (const label of ['Passphrase', 'Repeat the passphrase'])
      await field(page, label).fill(' '.repeat(10));
    await button(page, 'Create wallet').click();
    await says(page, 'That is too easy to guess.');
    await field(page, 'Passphrase').fill(PASSPHRASE);
    await button(page, 'Create wallet').click();
    await says(page, 'The two do not match.');
    await createWallet(page);

    // A backup is urged before the first card, and takes the passphrase.
    await says(page, 'Save a backup first');
    await checkScreen(page, 'no-cards');
    await button(page, 'Download backup').click();
    await field(page, 'Your passphrase').fill('not the passphrase');
    await button(page, 'Download').click();
    await says(page, 'That is not the passphrase.');
    await checkScreen(page, 'backup-passphrase');
    await button(page, 'Cancel').click();
    const empty = await saveBackup(page, PASSPHRASE);
    await gone(page, REMINDER);
    await expect.poll(() => focused(page)).toBe('Your cards');

    await link(page, 'Get a card').click();
    await button(page, 'ID card').click();
    await getCard(page);
    await says(page, REMINDER);
    await link(page, 'Cards').click();
    await heading(page, 'Your cards');
    await says(page, REMINDER);
    const backup = await saveBackup(page, PASSPHRASE);
    await gone(page, REMINDER);

    // A deleted card comes back from the backup.
    await button(page, 'Delete').click();
    await button(page, 'Delete card').click();
    await heading(page, 'No cards yet');
    await link(page, 'Backup').click();
    await checkScreen(page, 'backup');
    await restore(page, backup, PASSPHRASE);
    await says(page, 'Restored 1 card.');
    await says(page, DETAILS.Name);

    await button(page, 'Lock').click();
    await unlockPopup(page, 'not the passphrase');
    await says(page, 'That is not the passphrase.');
    expect(await page.content()).not.toContain(DETAILS.Name);
    await checkScreen(page, 'unlock');
    await button(page, 'Restore a backup').click();
    await restore(page, backup.slice(0, 200) + backup.slice(204), PASSPHRASE);
    await says(page, 'This file is damaged');
    await restore(page, backup, 'not the passphrase');
    await says(page, 'That passphrase does not open it.');
    await checkScreen(page, 'restore');

    // An older backup under the same passphrase is added to the wallet.
    await restore(page, empty, PASSPHRASE);
    await says(page, 'Your wallet already has all that this backup holds. Nothing was erased.');
    await says(page, DETAILS.Name);

    await link(page, 'Settings').click();
    await changePassphrase(page, 'not the passphrase', NEW_PASSPHRASE);
    await says(page, 'That is not the passphrase.');
    await changePassphrase(page, PASSPHRASE, NEW_PASSPHRASE);
    await says(page, 'Your earlier backups still open with the old passphrase');
    await link(page, 'Cards').click();

    // Under an earlier passphrase it is named as a copy, and the newer card is kept either way.
    const restoreEmpty = async () => {
      await button(page, 'Lock').click();
      await button(page, 'Restore a backup').click();
      await restore(page, empty, PASSPHRASE);
      await says(page, 'It is probably an older copy');
    };
    await restoreEmpty();
    await checkScreen(page, 'older-copy');
    await unlockWallet(page, NEW_PASSPHRASE);
    await says(page, DETAILS.Name);
    await restoreEmpty();
    const lockedCopy = await download(page, 'Use the backup instead');
    await says(page, 'The backup holds no cards. A locked copy of the replaced wallet is in');
    await heading(page, 'No cards yet');
    await checkScreen(page, 'restored');
    await link(page, 'Backup').click();
    await restore(page, lockedCopy, NEW_PASSPHRASE);
    await says(page, DETAILS.Name);

    // Starting over erases it, only with consent, and an unlocked tab follows.
    const other = await stage.openTab(page.context());
    await button(other, 'Forgot your passphrase?').click();
    await button(other, 'Start over').click();
    await checkScreen(other, 'start-over');
    expect(await field(other, ERASE).evaluate((box) => box.validity.valueMissing)).toBe(true);
    await field(other, ERASE).check();
    await createWallet(other);
    await says(other, 'Save a backup first');
    await says(page, 'Another tab has put a different wallet in this browser.');

    // That wallet was never used, so it takes the backup in, and its tab shows the card.
    await button(page, 'Restore a backup').click();
    await restore(page, backup, PASSPHRASE);
    await says(page, 'Restored 1 card.');
    await says(other, DETAILS.Name);
    await gone(other, REMINDER);
  });

  test("another wallet's backup replaces this one only with consent, and not under a weak passphrase", async () => {
    const weak = ' '.repeat(10);
    const old = await Wallet.open({ passphrase: weak, store: await storeUnder(weak, newState()) });
    const used = await storeUnder(NEW_PASSPHRASE, { ...newState(), used: true });
    const first = await Wallet.open({ passphrase: NEW_PASSPHRASE, store: memoryStore() });
    const source = await Wallet.open({ passphrase: NEW_PASSPHRASE, store: used });
    await first.import(await source.export(), { passphrase: NEW_PASSPHRASE });
    const page = await openWallet('', { realKeys: true });
    await button(page, 'Restore a backup').click();
    await restore(page, await first.export(), NEW_PASSPHRASE);
    await says(page, 'The backup holds no cards.');

    await button(page, 'Lock').click();
    await button(page, 'Restore a backup').click();
    await restore(page, await old.export(), weak);
    await heading(page, 'This may be a copy of your wallet');
    await unlockPopup(page, NEW_PASSPHRASE);
    await heading(page, 'Replace this wallet?');
    await checkScreen(page, 'replace');
    expect(await backupId(await download(page, 'Save a locked copy'))).toBe(first.id);
    expect(await field(page, ERASE).evaluate((box) => box.validity.valueMissing)).toBe(true);
    await field(page, ERASE).check();
    await button(page, 'Erase and restore').click();
    await heading(page, 'Choose a new passphrase');
    for (const label of ['Passphrase', 'Repeat the passphrase'])
      await field(page, label).fill(PASSPHRASE);
    await button(page, 'Restore').click();
    await button(page, 'Lock').click();

    // This journey has real keys, so here a passkey wraps what Argon2id gives in the worker.
    await plugIn(page);
    await field(page, 'Use a passkey next time').check();
    await unlockWallet(page);
    await page.reload();
    await button(page, 'Unlock with passkey').click();
    await heading(page, 'No cards yet');
  });

  test('a passkey unlocks it in one press, the passphrase stands in, and all tabs follow', async () => {
    const page = await openWallet();
    const tab = await stage.openTab(page.context());
    await heading(tab, 'Create your wallet');
    await createWallet(page);
    await heading(tab, 'Unlock your wallet');

    // Asking for a passkey that has no PRF still unlocks.
    const old = await plugIn(tab, { hasPrf: false });
    await field(tab, 'Use a passkey next time').check();
    await unlockWallet(tab);
    await says(tab, 'No passkey was added: this device');
    await old.unplug();

    await plugIn(page);
    await link(page, 'Settings').click();
    await button(page, 'Add a passkey').click();
    await field(page, 'Your passphrase').fill(PASSPHRASE);
    await button(page, 'Continue').click();
    await says(page, 'Your passkey is added.');
    await checkScreen(page, 'settings');
    await button(tab, 'Lock').click();
    await says(page, 'You locked your wallet in another tab.');
    expect(await focused(page)).toBe('Unlock with passkey');
    await unlockWallet(tab);
    await button(page, 'Forgot your passphrase?').click();
    await checkScreen(page, 'forgotten');
    await button(page, 'Unlock with passkey').click();
    await heading(page, 'Settings');

    // The passkey stands in for a forgotten passphrase, and is then stale. The swap moves tabs.
    await link(tab, 'Swaps').click();
    await getCoins(tab);
    await link(tab, 'Make an offer').click();
    await typeAmounts(tab, 0, '1', '2');
    await button(tab, 'Create offer').click();
    await offerLinks(tab);
    await changePassphrase(page, '', NEW_PASSPHRASE);
    await says(page, 'Your passkey stopped working when the passphrase changed.');
    await says(tab, 'Another tab changed the passphrase');
    await says(tab, 'A swap was running in this tab');
    await says(tab, 'Your earlier passkey stopped working');
    expect(await button(tab, 'Unlock with passkey').count()).toBe(0);
    await checkScreen(tab, 'locked-swap');
    await link(page, 'Swaps').click();
    await offerLinks(page);
    await button(tab, 'Forgot your passphrase?').click();
    await button(tab, 'Start over').click();
    await says(tab, 'A swap is running in another tab');
    await button(tab, 'Go back').click();

    // A backup from a wallet that a passkey opened needs none.
    await link(page, 'Backup').click();
    const backup = await saveBackup(page, NEW_PASSPHRASE);
    await button(tab, 'Restore a backup').click();
    await restore(tab, backup, NEW_PASSPHRASE);
    await says(tab, 'Nothing was erased.');

    // A site's window offers a passkey too, and locks with a tab that does not run the swap.
    const shop = await page.context().newPage();
    await shop.goto(stage.demo.shopUrl);
    const popup = await signIn(shop);
    const device = await plugIn(popup);
    await field(popup, 'Use a passkey next time').check();
    await unlockPopup(popup, NEW_PASSPHRASE);
    await says(popup, 'Your passkey is added.');
    await button(tab, 'Lock').click();
    await heading(tab, 'Lock during a swap?');
    await button(tab, 'Lock anyway').click();
    await says(page, 'A swap was running in this tab');
    await button(popup, 'Unlock with passkey').click();
    await heading(popup, 'You need a card first');

    // Locked as by another tab, a user who is not verified gets the same answer as one who cancels.
    await popup.evaluate('new BroadcastChannel("quorate-lock").postMessage(null)');
    await device.verifies(false);
    await button(popup, 'Unlock with passkey').click();
    await says(popup, 'Your passkey was not used. Try again, or type your passphrase.');
    await checkScreen(popup, 'unlock-passkey');
    await unlockPopup(popup, NEW_PASSPHRASE);
    await heading(popup, 'You need a card first');

    await unlockWallet(page, NEW_PASSPHRASE);
    await link(page, 'Settings').click();
    await button(page, 'Remove the passkey').click();
    await field(page, 'Your passphrase').fill(NEW_PASSPHRASE);
    await button(page, 'Remove').click();
    await says(page, 'Your passkey is removed.');
    await says(popup, 'removed the passkey');
    await field(popup, 'Use a passkey next time').waitFor();
    expect(await button(popup, 'Unlock with passkey').count()).toBe(0);
  });
});

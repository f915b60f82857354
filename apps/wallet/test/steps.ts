// Steps that several of the journeys with cards share.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import type { Page } from 'playwright-core';
import { onTestFinished } from 'vitest';

import { button, field, heading } from './support.js';

export const DETAILS = {
  Name: 'Test Holder',
  Country: 'Portugal',
  'Birth date': '1990-05-17',
  Nickname: 'nickname-1',
};

/** Signs in at the demo's provider with a new account, and types what that does not give. */
export async function fillIn(page: Page, changes: Partial<typeof DETAILS> = {}): Promise<void> {
  const { Nickname, ...account } = { ...DETAILS, ...changes };
  const login = await openLogin(page);
  for (const [label, value] of Object.entries(account)) await field(login, label).fill(value);
  await closeWith(login, 'Sign in with a new account');
  await field(page, 'Nickname').fill(Nickname);
}

/** The same with an account that `fillIn` has made. */
export async function fillInAs(
  page: Page,
  name: string,
  nickname = DETAILS.Nickname,
): Promise<void> {
  await closeWith(await openLogin(page), new RegExp(`^${name}`));
  await field(page, 'Nickname').fill(nickname);
}

export async function openLogin(page: Page, provider = 'Demo Login'): Promise<Page> {
  const opened = page.waitForEvent('popup');
  await button(page, `Sign in with ${provider}`).click();
  return opened;
}

/** From the sign-in to the finished card. */
export async function getCard(page: Page, changes: Partial<typeof DETAILS> = {}): Promise<void> {
  await fillIn(page, changes);
  await button(page, 'Get card').click();
  await heading(page, 'Your card is ready');
}

/** The lines of text that a person sees in an element. */
export async function linesOf(element: ReturnType<Page['locator']>): Promise<string[]> {
  return (await element.innerText()).split('\n').filter(Boolean);
}

/** Presses a site's button, and gives the wallet's window. */
export async function signIn(site: Page): Promise<Page> {
  const opened = site.waitForEvent('popup');
  await button(site, 'Sign in with your wallet').click();
  return opened;
}

export async function unlockPopup(popup: Page, passphrase: string): Promise<void> {
  await field(popup, 'Passphrase').fill(passphrase);
  await button(popup, 'Unlock').click();
}

/** Presses a button that ends with the window closing. */
export async function closeWith(popup: Page, name: string | RegExp): Promise<void> {
  const closed = popup.waitForEvent('close');
  // The window may be gone before the press is acknowledged.
  await Promise.all([
    closed,
    button(popup, name)
      .click({ noWaitAfter: true })
      .catch(() => closed),
  ]);
}

export async function restore(page: Page, contents: string, passphrase: string): Promise<void> {
  const file = { name: 'backup.txt', mimeType: 'text/plain', buffer: Buffer.from(contents) };
  await field(page, 'Backup file').setInputFiles(file);
  await field(page, 'The backup’s passphrase').fill(passphrase);
  await button(page, 'Restore').click();
}

/** A site other than the shop. It sends `window.messages` to the wallet, and keeps all that it hears. */
export async function startOtherSite(wallet: string): Promise<string> {
  const page = `<!doctype html><title>Another site</title>
    <button onclick="open('${wallet}#/present', '_blank', 'popup,width=480,height=800')">Sign in with your wallet</button>
    <script>
      var heard = [];
      onmessage = ({ data, source }) => {
        heard.push(data);
        if (data.type === 'quorate:ready') for (const each of messages) source.postMessage(each, '*');
      };
    </script>`;
  const server = createServer((_, response) =>
    response.setHeader('Content-Type', 'text/html').end(page),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

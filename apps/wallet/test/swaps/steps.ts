// What a person does on the swap screen.

import { readFile } from 'node:fs/promises';

import type { Page } from 'playwright-core';
import { parseEther } from 'viem';
import { expect } from 'vitest';

import { button, field, heading, link } from '../support.js';
import type { Chains, Coin } from './chains.js';

const SYMBOLS = ['RED', 'BLUE'] as const;
const MAX_FEES = parseEther('0.01');

export const text = (page: Page, words: string | RegExp) => page.getByText(words).first().waitFor();

export async function getCoins(page: Page): Promise<void> {
  await button(page, 'Get demo coins').first().click();
  await text(page, 'The demo coins are here.');
}

export async function typeAmounts(page: Page, row: number, give: string, take: string) {
  await field(page, /^You give/)
    .nth(row)
    .fill(give);
  await field(page, /^You get/)
    .nth(row)
    .fill(take);
}

export async function offerLinks(page: Page): Promise<string[]> {
  await heading(page, /^Share the offers?$/);
  return Promise.all((await field(page, 'Offer link').all()).map((input) => input.inputValue()));
}

export async function pasteOffer(page: Page, offer: string): Promise<void> {
  if (!page.url().endsWith('/accept')) await link(page, 'Accept an offer').click();
  await field(page, 'Offer link or text').fill(offer);
  await button(page, 'See the terms').click();
}

/** Gives the text of the file. */
export async function saveRecovery(page: Page): Promise<string> {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download the file').click(),
  ]);
  await button(page, 'I have saved it').click();
  await button(page, 'I have saved it').waitFor({ state: 'detached' });
  return readFile(await download.path(), 'utf8');
}

/** With a double click, which must not pay twice. */
export async function pay(page: Page, step: 'Pay a deposit for fees' | 'Lock your coins') {
  await heading(page, step);
  await button(page, /^Pay [\d.]+ (RED|BLUE|DOLLAR)$/).dblclick();
  await page.getByRole('heading', { name: step }).waitFor({ state: 'detached' });
}

export async function fund(page: Page): Promise<void> {
  await saveRecovery(page);
  await pay(page, 'Lock your coins');
}

/** For a batch, whose payments come in no fixed order. No press may pay anything a second time. */
export async function keepPaying(page: Page): Promise<void> {
  const box = page.locator('.next-step');
  while (!/^Waiting for their (coins|signature)/.test(await box.innerText())) {
    expect(await box.locator('[role=alert]').allTextContents()).toEqual([]);
    await box
      .locator('button')
      .evaluateAll((all) => all.forEach((one: HTMLElement) => one.click()));
    await page.waitForTimeout(400);
  }
}

export async function addressOf(page: Page): Promise<string> {
  return (await page.getByRole('region', { name: 'Balances' }).locator('code').textContent())!;
}

/** Later balances leave out the dust in this swap's accounts, as the screen does. */
export async function removeSwap(page: Page, chains: Chains): Promise<void> {
  await button(page, 'Remove').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await heading(page, 'No swaps yet');
  for (const symbol of SYMBOLS) chains[symbol].forget(await addressOf(page));
}

export async function shownBalances(page: Page, symbol: Coin | 'DOLLAR') {
  const [available, locked, passing] = await page
    .locator(`.balances td:nth-of-type(${[...SYMBOLS, 'DOLLAR'].indexOf(symbol) + 1})`)
    .evaluateAll((cells) => cells.map((cell) => cell.querySelector('data')?.value));
  return { available, locked, passing };
}

/**
 * The screen must come to show what the chains hold, to the wei, and that must be `expected` whole
 * coins less fees. Once no swap is open, only dust may be left in the swaps' accounts.
 */
export async function expectBalances(
  page: Page,
  chains: Chains,
  expected: Record<Coin, [available: string, locked?: string]>,
): Promise<void> {
  const address = await addressOf(page);
  const isOpen = SYMBOLS.some((symbol) => expected[symbol][1]);
  for (const symbol of SYMBOLS) {
    const [available, locked] = [0, 1].map((k) => parseEther(expected[symbol][k] ?? '0'));
    const real = await chains[symbol].follow(address);
    await expect
      .poll(() => shownBalances(page, symbol), { timeout: 15_000 })
      .toEqual({
        available: String(real.available),
        locked: String(locked),
        passing: String(isOpen ? real.passing : 0),
      });
    // Less the fee of their claim, once that is released.
    expect(locked - real.locked).toSatisfy((advance) => advance >= 0n && advance < MAX_FEES);
    expect(real.available).toBeLessThanOrEqual(available);
    expect(real.available).toBeGreaterThan(available - MAX_FEES * BigInt(isOpen ? 2 : 1));
    if (!isOpen) expect(real.passing).toBeLessThan(MAX_FEES / 10n);
  }
}

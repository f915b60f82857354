import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { extendRecord, forgetBackups, isBackedUp, recordBackup } from '../src/backup/record.js';

const wallet = { id: 'wallet' };
const card = { id: 'first-card', expires: new Date('2030-01-01') };
const another = { ...card, id: 'second-card' };

let items: Map<string, string>;
beforeEach(() => {
  items = new Map();
  vi.stubGlobal('localStorage', { getItem: items.get.bind(items), setItem: items.set.bind(items) });
  vi.stubGlobal('dispatchEvent', () => true);
});
afterEach(() => vi.unstubAllGlobals());

test('a backup of a card does not count for its renewal under the same id', async () => {
  await recordBackup(wallet, [card]);
  expect(await isBackedUp(wallet, [card])).toBe(true);
  expect(await isBackedUp(wallet, [{ ...card, expires: new Date('2031-01-01') }])).toBe(false);
});

test('an empty wallet needs a backup of its own, and another after a new passphrase', async () => {
  await recordBackup({ id: 'earlier' }, []);
  expect(await isBackedUp(wallet, [])).toBe(false);
  await recordBackup(wallet, []);
  expect(await isBackedUp(wallet, [])).toBe(true);
  forgetBackups();
  expect(await isBackedUp(wallet, [])).toBe(false);
});

test('a restore adds to the record, which shows no id or expiry of a card', async () => {
  await recordBackup(wallet, [card]);
  await extendRecord(wallet, [another]);
  expect(await isBackedUp(wallet, [card, another])).toBe(true);
  expect([...items.values()]).toEqual([expect.stringMatching(/^wallet(,[\da-f]{24}){2}$/)]);
});

// What a wallet holds: restoring into it, its limits, and choosing among many credentials.

import { backupId, defineCredential, exportLocked, memoryStore, Wallet } from '@quorate/sdk';
import { credentials as bindings } from '@quorate/sdk/internal/runtime';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';

import { toBackup } from '../src/vault/backup.js';
import { MAX_WALLET } from '../src/vault/limits.js';
import { newState } from '../src/wallet/state.js';
import {
  newWallet,
  openVault,
  origin,
  passphrase,
  refusal,
  setClock,
  show,
  startIssuers,
} from './support/credentials.js';
import { failure, storeUnder } from './support/vault.js';

const card = defineCredential({ type: 'card', attributes: { name: 'string', level: 'integer' } });
const ticket = defineCredential({ type: 'ticket', attributes: { holder: 'string' } });

let issuers, asked;
beforeAll(async () => {
  issuers = await startIssuers([card, ticket], { size: 2, policy: () => (asked++, true) });
});
afterAll(() => issuers.close());
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const obtain = (wallet, level = 1, name = 'Ada') =>
  wallet.request({ committee: issuers.committee, type: card, attributes: { name, level } });
const levels = (cards) => cards.map(({ attributes }) => attributes.level);
const restore = (wallet, backup) => wallet.import(backup, { passphrase });

/** A wallet, and its vault to edit. */
async function editable() {
  const store = memoryStore();
  return [await newWallet(store), await openVault(store)];
}

test('open says whether it made the wallet', async () => {
  const store = memoryStore();
  const open = () => Wallet.open({ passphrase, store });
  expect([(await open()).created, (await open()).created]).toEqual([true, false]);
});

describe('a backup', () => {
  const newPassphrase = 'cedar tulip radio sleet';

  test('is restored whole into an empty store, and keeps the id of its wallet', async () => {
    const old = await newWallet();
    const credential = await obtain(old);
    const [backup, store] = [await old.export(), memoryStore()];
    const { wallet, imported } = await Wallet.restore(backup, { passphrase, newPassphrase, store });
    expect(imported).toEqual({ credentials: [credential], swaps: 0, secret: true });
    expect([wallet.id, await backupId(backup)]).toEqual([old.id, old.id]);
    expect((await newWallet()).id).not.toBe(old.id);
    const opened = await Wallet.open({ passphrase: newPassphrase, store });
    expect(await opened.credentials()).toEqual([credential]);
  });

  test('that cannot be restored changes no store', async () => {
    const weak = await exportLocked({ store: await storeUnder('weak', newState()) });
    const store = memoryStore();
    const attempt = (options) => expect(Wallet.restore(weak, { store, ...options })).rejects;
    await attempt({ passphrase: 'wrong' }).toMatchObject(failure('wrong-passphrase'));
    await attempt({ passphrase: 'weak' }).toMatchObject(failure('invalid-argument', /easy/));
    expect(await exportLocked({ store })).toBeUndefined();

    await Wallet.open({ passphrase: newPassphrase, store });
    const before = await store.read();
    const occupied = failure('invalid-argument', /already holds/);
    await attempt({ passphrase: 'weak', newPassphrase }).toMatchObject(occupied);
    expect(await store.read()).toEqual(before);
  });

  test('can be taken of a locked wallet, unless that is damaged', async () => {
    const store = memoryStore();
    const wallet = await newWallet(store);
    expect(await exportLocked({ store })).toBe(await wallet.export());
    const blob = await store.read();
    await store.replace(blob, blob.subarray(1));
    await expect(exportLocked({ store })).rejects.toMatchObject(failure('damaged', /stored/));
  });
});

describe('import', () => {
  let backup;
  beforeAll(async () => {
    const other = await newWallet();
    await obtain(other);
    backup = await other.export();
  });

  test('never replaces a secret whose credentials were deleted, also in a wallet that does not say so', async () => {
    const [wallet, vault] = await editable();
    await wallet.remove((await obtain(wallet)).id);
    await refusal(restore(wallet, backup), 'invalid-argument');
    await vault.update((state) => ({ ...state, used: undefined }));
    await refusal(restore(wallet, backup), 'invalid-argument');
  });

  test('replaces a secret that got no credential, which from then on is in use', async () => {
    const [wallet, vault] = await editable();
    const own = await wallet.export();
    await vault.update((state) => ({ ...state, drafts: { failed: { blinding: '', expires: 0 } } }));
    const imported = await restore(wallet, backup);
    expect(imported).toEqual({ credentials: await wallet.credentials(), swaps: 0, secret: true });
    await wallet.remove(imported.credentials[0].id);
    await refusal(restore(wallet, own), 'invalid-argument');
  });

  test('files credentials by when they were issued, and reports those that it added', async () => {
    const [phone, laptop] = [await newWallet(), await newWallet()];
    await obtain(phone, 1);
    await restore(laptop, await phone.export());
    await obtain(phone, 2);
    await obtain(laptop, 3);
    await obtain(phone, 4);
    const newer = await phone.export();
    const { credentials, ...rest } = await restore(laptop, newer);
    expect([levels(credentials), rest]).toEqual([[2, 4], { swaps: 0, secret: false }]);
    expect(levels(await laptop.credentials())).toEqual([1, 2, 3, 4]);
    const { attributes } = await show(issuers.verifier, laptop, {
      type: card,
      disclose: ['level'],
    });
    expect(attributes).toEqual({ level: 4 });
    expect((await restore(laptop, newer)).credentials).toEqual([]);
  });

  test('orders credentials that have no time of issue by their expiry, and a new one last', async () => {
    const [wallet, vault] = await editable();
    await obtain(wallet);
    await vault.update(({ credentials: [held], ...state }) => ({
      ...state,
      credentials: [2, 3, 1].map((level) => ({
        ...held,
        id: `id-${level}`,
        issued: undefined,
        expires: held.expires - 10 + level,
        attributes: { name: 'Ada', level },
      })),
    }));
    setClock(Date.now() - 30_000);
    await obtain(wallet, 4);
    expect(levels(await wallet.credentials())).toEqual([1, 2, 3, 4]);
  });

  test('refuses a backup that decrypts to something else, and changes nothing', async () => {
    const [wallet, [, vault]] = [await newWallet(), await editable()];
    const whole = await vault.read();
    const nested = JSON.parse(`${'['.repeat(50)}${']'.repeat(50)}`);
    for (const change of [
      { seed: 7 },
      { credentials: [{}] },
      { enrolments: null },
      { swaps: {} },
    ]) {
      await vault.update(() => ({ ...whole, ...change }));
      await refusal(restore(wallet, await vault.export()), 'damaged');
    }
    const forged = toBackup(await (await storeUnder(passphrase, { ...whole, nested })).read());
    await refusal(restore(wallet, forged), 'damaged');
    await refusal(restore(wallet, new Uint8Array(2 ** 26).fill(65)), 'limit-exceeded');
    expect(await wallet.credentials()).toEqual([]);
  });
});

describe('a full wallet', () => {
  const copies = (held, length, change = () => ({})) =>
    Array.from({ length }, (_, k) => ({ ...held, id: `${held.id}-${k}`, ...change(k) }));

  test('refuses parallel requests past 1,000 credentials before issuers see them, and an import too', async () => {
    const [wallet, vault] = await editable();
    await obtain(wallet);
    const backup = await wallet.export();
    await vault.update((state) => ({ ...state, credentials: copies(state.credentials[0], 998) }));
    asked = 0;
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map((level) => obtain(wallet, level)));
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual([
      undefined,
      undefined,
      'limit-exceeded',
      'limit-exceeded',
    ]);
    expect(asked).toBe(2 * 2);
    await refusal(restore(wallet, backup), 'limit-exceeded');
    expect(await wallet.credentials()).toHaveLength(1000);
  });

  test('holds that limit against another tab', async () => {
    const store = memoryStore();
    const tabs = [await newWallet(store), await newWallet(store)];
    await obtain(tabs[0]);
    await (
      await openVault(store)
    ).update((state) => ({ ...state, credentials: copies(state.credentials[0], 999) }));
    const outcomes = await Promise.allSettled(tabs.map((tab) => obtain(tab)));
    expect(outcomes.map(({ reason }) => reason?.code).sort()).toEqual([
      'limit-exceeded',
      undefined,
    ]);
  });

  test('refuses a credential that would take it past 32 MiB before issuers see it', async () => {
    const [wallet, vault] = await editable();
    await vault.update((state) => ({ ...state, padding: 'x'.repeat(MAX_WALLET - 40_000) }));
    asked = 0;
    await refusal(obtain(wallet, 1, 'x'.repeat(50_000)), 'limit-exceeded');
    expect(asked).toBe(0);
  });

  test('finds the one pair that fits, or that none does, in three calls', async () => {
    const [wallet, vault] = await editable();
    const own = await obtain(wallet);
    const attributes = { holder: 'Ada' };
    const stub = await wallet.request({ committee: issuers.committee, type: ticket, attributes });
    await vault.update(({ credentials: [first, second], ...state }) => ({
      ...state,
      credentials: [
        first,
        second,
        ...copies(first, 300, (k) => ({ attributes: { name: `name ${k}`, level: k } })),
        ...copies(second, 300, (k) => ({ attributes: { holder: `holder ${k}` } })),
      ],
    }));
    const ask = (more) =>
      issuers.verifier.createRequest({
        type: card,
        also: [{ type: ticket, equal: { holder: 'name' }, ...more }],
      });
    const [met, unmet] = [await ask(), await ask({ prove: { holder: { oneOf: ['nobody'] } } })];

    const call = vi.spyOn(bindings, 'call');
    const { credentials } = await wallet.preview(met, { origin });
    expect(credentials.map(({ id }) => id)).toEqual([own.id, stub.id]);
    await refusal(wallet.preview(unmet, { origin }), 'unsatisfied');
    expect(call).toHaveBeenCalledTimes(2 * 3);
  });
});

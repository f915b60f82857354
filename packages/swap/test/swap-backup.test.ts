// Real wallets: their backups, and recovery files under their passphrases.

import { memoryStore, Wallet } from '@quorate/sdk';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { WritePacer } from '../../sdk/src/vault/pacing.js';
import { Swaps } from '../src/index.js';
import { withPayees } from '../src/recovery/payees.js';
import { MemoryWorld, useFakeClock } from './support/memory-world.js';

useFakeClock();
let world;
beforeEach(() => {
  world = new MemoryWorld();
  // A vault rests now and then, on a clock that stands still here.
  vi.spyOn(WritePacer.prototype, 'attempt').mockImplementation((write) => write());
});
afterEach(() => world.close());

const passphrase = 'correct horse';
const newWallet = (options?) => Wallet.open({ passphrase, store: memoryStore(), ...options });
const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

/** Bob has a real wallet, and is killed once the chooser has his pre-signature. */
async function signed() {
  const [alice, bob] = await world.start(1, [undefined, await newWallet()]);
  const beforeTerms = await bob.wallet.export();
  alice.onEvent = (name) => name === 'broadcast' && bob.kill();
  await world.until(() => bob.isDead);
  await alice.close();
  await bob.close();
  world.boxes.clear();
  return { alice, bob, beforeTerms, newest: await bob.wallet.export() };
}

describe('a backup with a newer copy of a swap', () => {
  test.for(['closed', 'open', 'open in another tab'])(
    'is merged while the engine is %s',
    async (how) => {
      const { bob, beforeTerms, newest } = await signed();
      const store = memoryStore();
      bob.wallet = await newWallet({ store });
      expect(await bob.wallet.import(beforeTerms, { passphrase })).toMatchObject({ swaps: 1 });
      await bob.open();
      await world.step();
      expect(bob.stages).toEqual(['cancelled']);

      if (how === 'closed') await bob.close();
      const importer = how === 'open in another tab' ? await newWallet({ store }) : bob.wallet;
      expect(await importer.import(newest, { passphrase })).toMatchObject({ swaps: 0 });
      if (how === 'closed') await bob.open();
      if (importer !== bob.wallet) {
        await vi.advanceTimersByTimeAsync(30_000);
        await vi.waitUntil(() => !bob.swap.status.finished, { timeout: 30_000, interval: 20 });
      }
      await world.finish(bob);
      expect(bob.stages).toEqual(['swapped']);
      expect((await swapRecordsOf(bob.wallet).read()).imported).toBeUndefined();
    },
  );

  test('wins over one that has more revisions and no pre-signatures', async () => {
    const { bob } = await signed();
    const newest = await bob.backUp();
    const stale = structuredClone(newest);
    const [leg] = Object.values(stale.records)[0].legs;
    leg.revision += 5;
    leg.rounds[0].preSignatures = {};
    await bob.replaceWallet();
    for (const backup of [stale, newest, stale]) await bob.import(backup);
    await world.finish(bob);
    expect(bob.stages).toEqual(['swapped']);
  });

  test('says so if the open engine lacks its chains, and keeps the swap', async () => {
    const { bob, newest } = await signed();
    bob.wallet = await newWallet();
    const swaps = await Swaps.open({ wallet: bob.wallet, chains: [] });
    await expect(bob.wallet.import(newest, { passphrase })).rejects.toEqual(
      failure('unknown-chain', 'The backup is imported'),
    );
    await swaps.close();
    await bob.open();
    await world.finish(bob);
    expect(bob.stages).toEqual(['swapped']);
  });
});

test("an imported swap that cannot run is reported, and does not stop the wallet's own", async () => {
  const [alice, bob] = await world.start();
  const later = { ...alice.swap.runner.state, id: 'abcd', version: 2 };
  await expect(alice.import({ records: { abcd: later } })).rejects.toEqual(
    failure('unsupported-version'),
  );
  await alice.open();
  expect(alice.swap.status.problems).toEqual([failure('unsupported-version', 'cannot run')]);
  await world.finish(alice, bob);
  expect([alice.stages, (await alice.backUp()).imported]).toEqual([['swapped'], [later]]);
  await expect(alice.open()).rejects.toEqual(failure('unsupported-version'));
});

describe('a payout address that was changed on another device', () => {
  async function redirected() {
    const { bob } = await signed();
    const [unchanged, file] = [await bob.backUp(), bob.files.at(-1)];
    const redirect = (to) => bob.swaps.restore(file, { passphrase, addresses: { 'memory:a': to } });
    await bob.open();
    bob.kill();
    await redirect('new');
    const changed = { backup: await bob.backUp(), file: bob.swap.recoveryFile() };
    await bob.replaceWallet();
    await bob.import(unchanged);
    return { bob, changed, redirect };
  }
  const paidTo = ({ swap }) => [swap.status.legs[0].stage, swap.status.legs[0].take.payout];

  test.for(['backup', 'file'])('comes with its %s', async (kind) => {
    const { bob, changed } = await redirected();
    if (kind === 'backup') await bob.import(changed.backup);
    else await bob.swaps.restore(changed.file, { passphrase });
    await world.finish(bob);
    expect(paidTo(bob)).toEqual(['swapped', 'new']);
  });

  test('gives way to a later one', async () => {
    const { bob, changed, redirect } = await redirected();
    vi.setSystemTime(Date.now() + 1);
    await redirect('newer');
    await bob.import(changed.backup);
    await world.finish(bob);
    expect(paidTo(bob)).toEqual(['swapped', 'newer']);
  });

  test('replaces an earlier one, whatever the clock says', async () => {
    const { bob, changed } = await redirected();
    vi.setSystemTime(Date.now() - 1000);
    await bob.swaps.restore(changed.file, { passphrase, addresses: { 'memory:a': 'newer' } });
    const later = await bob.backUp();
    await bob.replaceWallet();
    for (const backup of [changed.backup, later]) await bob.import(backup);
    await world.finish(bob);
    expect(paidTo(bob)).toEqual(['swapped', 'newer']);
  });

  test('neither stops a swap that is not signed yet, nor reopens one that has ended', async () => {
    const [alice, bob] = await world.start();
    const redirect = async (to) => {
      const [backup, { id }] = [await bob.backUp(), bob.swap];
      const copy = withPayees(backup.records[id], { 'memory:a': to });
      await bob.import({ ...backup, records: { [id]: copy } });
    };
    await redirect('new');
    await world.finish(alice, bob);
    expect([...paidTo(bob), bob.status.restored]).toEqual(['swapped', 'new', false]);
    await redirect('late');
    expect([bob.swap.status.finished, bob.swap.status.restored]).toEqual([true, false]);
  });
});

test('an older backup leaves a running swap as it is', async () => {
  const [alice, bob] = await world.start();
  const early = await alice.backUp();
  await world.step();
  await alice.import(early);
  await world.finish(alice, bob);
  expect([alice.stages, alice.status.restored]).toEqual([['swapped'], false]);
  await alice.import(early);
  expect(alice.swap.status.finished).toBe(true);
});

describe('a recovery file', () => {
  test('shows nothing of the swap, and opens with the passphrase alone', async () => {
    const { bob } = await signed();
    const file = bob.files.at(-1);
    const { seed, id } = bob.swap.runner.state;
    const decoded = Buffer.from(JSON.parse(file).sealed, 'base64url').toString('latin1');
    for (const known of [seed, id, 'memory']) expect(file + decoded).not.toContain(known);

    await bob.open();
    expect((await bob.swaps.restore(file)).status.restored).toBe(false);
    await bob.close();
    bob.wallet = await newWallet({ passphrase: 'quite another one' });
    await bob.open();
    const { swaps } = bob;
    await expect(swaps.restore(file)).rejects.toEqual(
      failure('wrong-passphrase', 'another wallet'),
    );
    await expect(swaps.restore(file, { passphrase: 'correct house' })).rejects.toEqual(
      failure('wrong-passphrase', 'does not open the recovery file'),
    );
    await swaps.restore(file, { passphrase });
    await world.finish(bob);
    expect([bob.stages, bob.files.length]).toEqual([['swapped'], 2]);
  });

  test('for a watcher opens with its own key, and not with the passphrase', async () => {
    const { bob } = await signed();
    const { file, key } = bob.swap.watcherFile();
    await bob.replaceWallet();
    for (const options of [{ passphrase }, { key: '0'.repeat(64) }])
      await expect(bob.swaps.restore(file, options)).rejects.toEqual(
        failure('wrong-passphrase', 'watcher'),
      );
    await bob.swaps.restore(file, { key: ` ${key.toUpperCase()}\n` });
    await world.finish(bob);
    expect(bob.stages).toEqual(['swapped']);
  });

  test('is asked for again after a change of passphrase, and nothing is paid until then', async () => {
    const [alice, bob] = await world.start(1, [undefined, await newWallet()]);
    await world.until(() => bob.files.length > 0);
    bob.saves = false;
    bob.swap.recoveryFile();
    await bob.wallet.changePassphrase('a newer passphrase');
    const asked = { action: 'save-recovery', text: expect.stringContaining('old passphrase') };
    expect(bob.swap.status.next).toMatchObject(asked);
    await expect(bob.swap.confirmRecoverySaved()).rejects.toEqual(
      failure('invalid-argument', 'old passphrase'),
    );
    await bob.open();
    await world.until(() => bob.status.legs[0].take.state === 'funded');
    expect([bob.status.next, bob.payments]).toMatchObject([asked, []]);

    bob.saves = true;
    await world.finish(alice, bob);
    expect(bob.stages).toEqual(['swapped']);
    await bob.wallet.changePassphrase('a third passphrase');
    expect(bob.swap.status.next.action).toBe('none');
    await bob.swaps.restore(bob.files.at(-1), { passphrase: 'a newer passphrase' });
  });
});

import { readFileSync } from 'node:fs';

import { memoryStore, Wallet } from '@quorate/sdk';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { afterEach, describe, expect, test, vi } from 'vitest';

import { bitcoin, litecoin, nodeRpc } from '../src/bitcoin.js';
import { EcdsaScheme } from '../src/engine/adaptor.js';
import { LegMessenger } from '../src/engine/messenger.js';
import { escrowsOf, termsOf } from '../src/protocol/terms.js';
import { evm } from '../src/evm.js';
import { Swaps } from '../src/index.js';
import { keysOf } from '../src/protocol/keys.js';
import { SwapStorage } from '../src/api/storage.js';
import { decodeRecovery } from '../src/recovery/file.js';
import { plainWallet, PLAIN_SECRETS } from './support/wallet.js';

const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
const stored = () => JSON.parse(fixture('swap-v1.json'));

async function walletWith(state) {
  const wallet = plainWallet();
  await swapRecordsOf(wallet).update(() => ({ records: { [state.id]: state } }));
  return wallet;
}

async function openStorage(wallet, takeOver, onLost) {
  const storage = new SwapStorage(swapRecordsOf(wallet), onLost);
  await storage.open(takeOver);
  return storage;
}

afterEach(() => void vi.useRealTimers());

describe('one engine at a time', () => {
  test('a second is refused until the first closes', async () => {
    const options = { wallet: plainWallet(), chains: [] };
    const first = await Swaps.open(options);
    await expect(Swaps.open(options)).rejects.toEqual(failure('busy', 'takeOver'));
    await first.close();
    await (await Swaps.open(options)).close();
  });

  test('one that is taken over stores nothing more, and leaves the new holder in place', async () => {
    const [wallet, onLost] = [plainWallet(), vi.fn()];
    const first = await openStorage(wallet, false, onLost);
    const second = await openStorage(wallet, true, onLost);
    await expect(first.save(stored())).rejects.toEqual(failure('closed', 'taken over'));
    expect([onLost.mock.calls.length, await second.list()]).toEqual([1, []]);
    await first.close();
    await second.save(stored());
    await second.close();
  });

  test('an idle one keeps its place, and hears of a take-over', async () => {
    vi.useFakeTimers();
    const [options, onClose] = [{ wallet: plainWallet(), chains: [] }, vi.fn()];
    await Swaps.open({ ...options, onClose });
    await vi.advanceTimersByTimeAsync(60_000);
    await expect(Swaps.open(options)).rejects.toEqual(failure('busy'));
    const second = await Swaps.open({ ...options, takeOver: true });
    await vi.advanceTimersByTimeAsync(5000);
    expect(onClose.mock.calls).toEqual([[failure('closed', 'taken over')]]);
    await second.close();
  });

  test('one that was killed is replaced after its lease', async () => {
    vi.useFakeTimers();
    const options = { wallet: plainWallet(), chains: [] };
    await Swaps.open(options);
    vi.clearAllTimers();
    await expect(Swaps.open(options)).rejects.toEqual(failure('busy'));
    vi.setSystemTime(Date.now() + 15_001);
    await (await Swaps.open(options)).close();
  });
});

describe('stored swaps', () => {
  test('an open one without its chains is reported, and kept', async () => {
    const wallet = await walletWith(stored());
    await expect(Swaps.open({ wallet, chains: [] })).rejects.toEqual(
      failure('unknown-chain', 'bitcoin:regtest'),
    );
    expect(await swapRecordsOf(wallet).read()).toEqual({ records: { [stored().id]: stored() } });
  });

  test('one from a later release is refused', async () => {
    const wallet = await walletWith({ ...stored(), version: 2 });
    await expect(Swaps.open({ wallet, chains: [] })).rejects.toEqual(
      failure('unsupported-version'),
    );
  });

  test('one in a backup of version 1 runs as a copy', async () => {
    const wallet = await Wallet.open({ passphrase: 'correct horse', store: memoryStore() });
    const backup = fixture('../../../sdk/test/fixtures/wallet-v1-backup.txt');
    await wallet.import(backup, { passphrase: 'for the backup' });
    const url = 'http://node.invalid';
    const chains = [
      bitcoin({ network: 'regtest', backend: nodeRpc(url) }),
      evm({ chainId: 31337, url }),
    ];
    // So that it ends before its first pass.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    await (await Swaps.open({ wallet, chains })).close();
    const { records } = await swapRecordsOf(wallet).read();
    expect(records).toMatchObject({ [stored().id]: { ...stored(), restored: true } });
  });

  /** Checks that each side can claim with what it has stored. Gives the boxes of their backups. */
  async function claim(chooser, counterparty) {
    // Nothing here calls a back end.
    const url = 'http://node.invalid';
    const chains = [
      ...[bitcoin, litecoin].map((chain) => chain({ network: 'regtest', backend: nodeRpc(url) })),
      evm({ chainId: 31337, url }),
    ];
    const { witness } = chooser.legs[0].revealed!;
    const boxes: string[] = [];
    for (const { role, seed, legs } of [chooser, counterparty]) {
      const [leg] = legs;
      const terms = termsOf(role, leg, keysOf(seed, 1)[0], chains);
      const relay = { read: (box) => void boxes.push(box) };
      await new LegMessenger(relay, terms, leg.offer, seed).readBackup(leg);
      const scheme = new EcdsaScheme(terms);
      const [round] = leg.rounds;
      const deposit = { id: leg.deposits.theirs, amount: terms.coins.theirs.amount };
      const lock = await scheme.lock(round, leg, witness);
      expect(await scheme.lock(round, leg, witness)).toBe(lock);
      const other = { ...round, statement: round.statement.slice(0, -2) };
      await expect(scheme.lock(other, leg, witness)).rejects.toThrow();
      const digest = terms.chains.theirs.digest(escrowsOf(terms, leg).theirs, deposit);
      expect(await scheme.verify(leg, digest, round.preSignatures.theirs)).toBe(true);
      await scheme.adapt(leg, digest, { round: round.number, witness });
    }
    return boxes;
  }

  async function reopened(state) {
    const storage = await openStorage(await walletWith(state), false, () => undefined);
    const [swap] = await storage.list();
    await storage.close();
    return swap;
  }

  // The digest covers the escrow's address, so this also fixes the bytes of EscrowV2.
  test('a swap of a token, with an advance, can still claim', async () => {
    const { chooser, counterparty } = JSON.parse(fixture('swap-token-v1.json'));
    expect(await claim(await reopened(chooser), await reopened(counterparty))).toHaveLength(2);
  });

  // The two sides of one swap. Keys, escrows, digests and the backup's box must stay as they were.
  test('version 1 of the stored swap and of the recovery file can still claim', async () => {
    const { swap: counterparty, chains: sources } = await decodeRecovery(
      fixture('recovery-v1.json'),
      PLAIN_SECRETS,
    );
    expect(sources.map(({ kind }) => kind)).toEqual(['evm', 'bitcoin']);
    const boxes = await claim(await reopened(stored()), counterparty);
    expect(boxes).toMatchInlineSnapshot(`
      [
        "56cef86be3af2ed7eb47e689485d041d4cd988513704591c0e85ae89611c7ebd",
        "7668468a12de3cf11d86485993b4d8fa5c7be5aa43787eed6d024968f40675b3",
      ]
    `);
  });
});

import { memoryStore, Wallet } from '@quorate/sdk';
import { swapRecordsOf } from '@quorate/sdk/internal/wallet';
import { describe, expect, test, vi } from 'vitest';

import { decodeRecovery } from '../src/recovery/file.js';
import { findBitcoin, startBitcoin } from './support/bitcoin.js';
import { startEvm } from './support/evm.js';
import { withholding } from './support/party.js';
import { contentsOf, PLAIN_SECRETS } from './support/wallet.js';
import { bothFunded, eventually, passes, PATIENT, useWorld } from './support/world.js';

vi.setConfig({ maxConcurrency: 10 });

const decode = (file) => decodeRecovery(file, PLAIN_SECRETS);
const failure = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe.skipIf(!findBitcoin()).concurrent('from a copy', PATIENT, () => {
  const world = useWorld(startBitcoin, startEvm);

  /** A swap in which all is signed, and the chooser's claim has not got through to the node. */
  async function signed(scenario, counterparty = {}) {
    const [alice, bob] = await scenario.start({}, counterparty);
    alice.muted = true;
    await eventually(() => alice.sent.length > 0);
    return [alice, bob];
  }

  test('a killed private tab does not lose the claim: the file from before the funding is enough', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await signed(scenario);
      expect((await decode(bob.file)).swap.legs[0]).toMatchObject({
        asked: [],
        deposits: {},
        rounds: [],
      });
      await bob.restore();
      alice.muted = false;
      await scenario.expectSwapped(alice, bob);
    }));

  test('a pre-signature waits for a second file, which claims with no relay', () =>
    world.run(async (scenario) => {
      const [alice, bob] = [await scenario.party(), await scenario.party()];
      await bob.close();
      await bob.open({ onChange: undefined });
      const { offers } = await alice.swaps.offer(scenario.terms(alice));
      const swap = await bob.swaps.accept(offers[0], { addresses: bob.addresses });
      const mustSave = ({ next }) => next.action === 'save-recovery';
      await swap.until(mustSave);
      swap.recoveryFile();
      await swap.confirmRecoverySaved();

      const { next } = await swap.until(mustSave);
      expect(next).toMatchObject({ text: expect.stringContaining('again'), by: expect.any(Date) });
      await expect(swap.confirmRecoverySaved()).rejects.toEqual(
        failure('invalid-argument', 'lacks'),
      );
      await Promise.all([passes(bob, 4), passes(alice, 4)]);
      expect(alice.state.legs[0].heard!.round!.preSignature).toBeUndefined();

      alice.muted = true;
      const file = swap.recoveryFile();
      await swap.confirmRecoverySaved();
      await eventually(() => alice.sent.length > 0);
      await scenario.relay.close();
      await bob.restore(file);
      alice.muted = false;
      await scenario.expectSwapped(alice, bob);
    }));

  test("the chooser's file holds no y, and finishes a batch whose first claim is out", () =>
    world.run(async (scenario) => {
      const [alice, bob, carol] = await scenario.start({}, [{}, {}]);
      alice.muted = true;
      await eventually(() => alice.sent.length > 1);
      expect(await contentsOf(alice.file)).not.toContain(alice.state.legs[0].revealed!.witness);
      await alice.close();
      await world.nodes[1].chain.broadcast(alice.sent[0]);
      world.wantBlocks(world.nodes[1].chain.id);
      alice.muted = false;
      await alice.restore();
      await scenario.expectEnd(alice, ['swapped', 'swapped'], [0, 2]);
      for (const party of [bob, carol]) await scenario.expectEnd(party, 'swapped', [1, 0]);
    }));

  test('both files refund with no relay', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start({}, withholding);
      await Promise.all([alice, bob].map(({ swap }) => swap.until(bothFunded)));
      await scenario.relay.close();
      await Promise.all([alice.restore(), bob.restore()]);
      await scenario.expectRefunded(alice, bob);
    }));

  test('a later file adds the pre-signatures when the relay has lost them', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await signed(scenario);
      const later = bob.swap.recoveryFile();
      await scenario.relay.close();
      await bob.restore();
      alice.muted = false;
      await scenario.expectEnd(alice, 'swapped', [0, 1]);
      await passes(bob);
      expect(bob.swap.status.finished).toBe(false);
      await bob.swaps.restore(later);
      await scenario.expectEnd(bob, 'swapped', [1, 0]);

      // An early file of a swap that has ended, in a new wallet, also comes to its end.
      await bob.restore();
      await scenario.expectEnd(bob, 'swapped', [1, 0]);
    }));

  test('a copy from before the terms ends by itself, and does not hide a later file', () =>
    world.run(async (scenario) => {
      let first;
      const onWrite = (state) => (first ??= structuredClone(state));
      const [alice, bob] = await signed(scenario, { onWrite });
      await bob.close();
      await swapRecordsOf(bob.wallet).update(() => ({
        records: { [first.id]: { ...first, restored: true } },
      }));
      await bob.open();
      expect((await bob.swap.finished()).legs[0].reason).toMatch(/before the terms/);
      await bob.swaps.restore(bob.file);
      alice.muted = false;
      await scenario.expectSwapped(alice, bob);
    }));

  test('a wallet backup restores a swap that signs nothing, and is refunded', () =>
    world.run(async (scenario) => {
      const passphrase = 'correct horse';
      const open = () => Wallet.open({ passphrase, store: memoryStore() });
      const [alice, bob] = await scenario.start({ wallet: await open() }, { pays: () => 0n });
      await eventually(() => bob.asked.length > 0);
      const backup = await alice.wallet.export();
      await alice.close();
      alice.wallet = await open();
      await alice.wallet.import(backup, { passphrase });
      await alice.open();
      delete bob.traits.pays;
      await world.pay(bob.asked[0]);
      await bob.swap.until(bothFunded);
      await passes(alice, 3);
      expect(alice.swap.status).toMatchObject({ restored: true, next: { action: 'return' } });
      expect(alice.state.legs[0].rounds[0].preSignatures).toEqual({});
      await scenario.expectRefunded(alice, bob);
    }));
});

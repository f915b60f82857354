// Whole swaps in which litecoind deletes the swap's blocks while a party is away.

import { readFileSync } from 'node:fs';

import { describe, expect, test } from 'vitest';

import { litecoin, nodeRpc } from '../../packages/swap/src/bitcoin.js';
import { credentials, loginFor } from '../../packages/swap/test/support/bitcoin-node.js';
import {
  findBitcoin,
  findLitecoin,
  startBitcoin,
  startLitecoinWith,
} from '../../packages/swap/test/support/bitcoin.js';
import type { Party } from '../../packages/swap/test/support/party.js';
import { coin, eventually, useWorld } from '../../packages/swap/test/support/world.js';

const guide = readFileSync(new URL('../../docs/bitcoin.md', import.meta.url), 'utf8');
const [, methods] = /^rpcwhitelist=USER:(.+)$/m.exec(guide)!;
const FLAGS = [
  '-prune=1',
  loginFor('swaps'),
  '-rpcwhitelistdefault=0',
  `-rpcwhitelist=swaps:${methods}`,
];

describe.skipIf(!findBitcoin() || !findLitecoin())('on a pruned node', () => {
  let pruned: Awaited<ReturnType<typeof startLitecoinWith>>;
  const world = useWorld(async () => (pruned = await startLitecoinWith(FLAGS)), startBitcoin);

  /** A new client knows nothing of the blocks that the last one read. */
  function newClient() {
    const backend = nodeRpc(pruned.nodeUrl, { ...credentials, user: 'swaps' });
    return litecoin({ network: 'regtest', backend, confirmations: 2 });
  }

  async function restart(party: Party): Promise<void> {
    await party.close();
    party.traits.chains = [newClient(), world.nodes[1].chain];
    await party.open();
  }

  test('a counterparty claims a pruned deposit, and ends after another restart', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      alice.muted = true;
      await eventually(() => alice.sent.length > 0);
      await bob.close();
      alice.muted = false;
      await scenario.expectEnd(alice, 'swapped', [0, 1]);
      await pruned.prune();

      await world.pause();
      await restart(bob);
      await bob.swap.until(({ legs }) => legs[0].stage === 'claiming');
      await eventually(() => bob.sent.length > 0);
      await bob.close();
      await pruned.mine(2);
      await restart(bob);
      await scenario.expectEnd(bob, 'swapped', [1, 0]);
    }));

  test('a chooser is refunded a pruned deposit', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start({}, { pays: () => 0n });
      await alice.swap.until(({ legs }) => legs[0].give.state === 'funded');
      await Promise.all([alice.close(), bob.close()]);
      await pruned.prune();

      await restart(alice);
      await restart(bob);
      await scenario.lockOpens(bob);
      await scenario.expectEnd(bob, 'cancelled', [0, 0]);
      await scenario.lockOpens(alice);
      await scenario.expectEnd(alice, 'refunded', [1, 0]);
    }));

  test('a payment after the end is returned, when it and the whole swap are pruned', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      await scenario.expectSwapped(alice, bob);
      const escrow = alice.swap.runner.viewOf(0).escrow('own');
      await scenario.lockOpens(alice);
      await Promise.all([alice.close(), bob.close()]);
      await pruned.pay(alice.asked[0].address, coin(pruned) / 2n);
      await pruned.mine();
      await pruned.prune();

      const unknown = await newClient().deposits(escrow);
      expect(unknown.found).toMatchObject([{ amount: coin(pruned) / 2n, spend: undefined }]);
      expect(unknown.gap.message).toMatch(/pruned.*claimed or refunded/);
      expect((await newClient().deposits(escrow, bob.sent)).found).toContainEqual(
        expect.objectContaining({
          amount: coin(pruned),
          spend: expect.objectContaining({ kind: 'claim' }),
        }),
      );

      await restart(alice);
      await eventually(async () => (await alice.received(pruned)) > 0n);
      await scenario.expectEnd(alice, 'swapped', [0.5, 1]);
    }));
});

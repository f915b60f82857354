import { resolve } from 'node:path';

import { describe, expect, test } from 'vitest';

import { findChromium, startBrowser } from '../../../test/support/index.js';
import { startEvm } from './support/evm.js';
import { coin, eventually, PATIENT, useWorld } from './support/world.js';

const chromium = findChromium();
const source = (name) => resolve(import.meta.dirname, '../src', name);

/** Runs in the page. Gives the code of the error, if there is one. */
async function openSwaps(takeOver) {
  const { sdk, swap, evm } = globalThis.quorate;
  globalThis.wallet ??= await sdk.Wallet.open({ passphrase: 'correct horse' });
  const chains = [31337, 1337].map((chainId, k) =>
    evm.evm({ chainId, url: `${location.origin}/chain/${k}`, confirmations: 2 }),
  );
  try {
    globalThis.swaps = await swap.Swaps.open({
      ...{ wallet: globalThis.wallet, chains, takeOver, pollInterval: 300 },
      fund: (payment) => globalThis.pay({ ...payment, amount: String(payment.amount) }),
      onChange: ({ next }, each) =>
        next.action === 'save-recovery' && each.recoveryFile() && each.confirmRecoverySaved(),
      onClose: ({ code }) => (globalThis.closedWith = code),
    });
    return undefined;
  } catch (error) {
    return error.code;
  }
}

/** Runs in the page. */
async function swapOnTestNetwork() {
  const { swap, testing } = globalThis.quorate;
  const network = new testing.TestNetwork();
  const [give, take] = ['RED', 'BLUE'].map((symbol) => ({
    ...network.addChain({ symbol }).coin,
    amount: 10n ** 6n,
  }));
  const onChange = ({ next }, each) =>
    next.action === 'save-recovery' && each.recoveryFile() && each.confirmRecoverySaved();
  const party = async (coins) => {
    const { wallet, fund, addresses } = await network.addUser(coins, coins);
    return {
      addresses,
      swaps: await swap.Swaps.open({ wallet, fund, onChange, chains: network.chains }),
    };
  };
  const [alice, bob] = [await party(give), await party(take)];
  const offered = await alice.swaps.offer({
    give,
    take,
    addresses: alice.addresses,
    relay: network.relay,
  });
  await bob.swaps.accept(offered.offers[0], { addresses: bob.addresses });
  await network.settle();
  await Promise.all([alice.swaps.close(), bob.swaps.close()]);
  return offered.status.legs[0].stage;
}

describe.skipIf(!chromium)('in Chromium', PATIENT, () => {
  const world = useWorld(
    () => startEvm({ chainId: 31337 }),
    () => startEvm({ chainId: 1337 }),
  );

  test('a swap outlives a reload, runs in one tab at a time, and on a test network', async ({
    onTestFinished,
  }) => {
    const browser = await startBrowser(chromium, {
      swap: source('index.ts'),
      evm: source('evm.ts'),
      testing: source('testing.ts'),
    });
    onTestFinished(() => browser.close());
    await world.run(async (scenario) => {
      // The page plays `bob`, whose own engine stays idle.
      const [alice, bob] = [await scenario.party(), await scenario.party()];
      const page = await browser.newPage();
      const context = page.context();
      await context.exposeFunction('pay', (payment) => {
        bob.asked.push({ ...payment, amount: BigInt(payment.amount) });
        return world.pay(bob.asked.at(-1)!);
      });
      // The page's policy lets it call only its own origin.
      await context.route('**/chain/*', async (route) => {
        const { url, chain } = world.nodes[Number(route.request().url().at(-1))];
        const body = route.request().postData()!;
        const answer = await fetch(url, {
          method: 'POST',
          body,
          headers: { 'content-type': 'application/json' },
        });
        if (/eth_sendRawTransaction|eth_getTransactionReceipt/.test(body))
          world.wantBlocks(chain.id);
        await route
          .fulfill({ contentType: 'application/json', body: await answer.text() })
          .catch(() => undefined);
      });
      const open = (tab, takeOver = false) => tab.evaluate(openSwaps, takeOver);

      expect(await open(page)).toBeUndefined();
      const { offers } = await alice.swaps.offer(scenario.terms(alice));
      await page.evaluate(
        async ([offer, addresses]) => void (await globalThis.swaps.accept(offer, { addresses })),
        [offers[0], bob.addresses],
      );
      const second = await browser.newPage(context);
      expect(await open(second)).toBe('busy');

      await eventually(() => bob.asked.length === 2);
      await page.reload();
      expect(await open(page)).toBeUndefined();
      await scenario.expectEnd(alice, 'swapped', [0, 1]);
      expect(await open(second, true)).toBeUndefined();
      await eventually(() => page.evaluate(() => globalThis.closedWith === 'closed'));

      const stage = second.evaluate(
        async () => (await globalThis.swaps.list()[0].finished()).legs[0].stage,
      );
      const miner = setInterval(
        () => world.nodes.forEach(({ chain }) => world.wantBlocks(chain.id)),
        300,
      );
      expect(await stage.finally(() => clearInterval(miner))).toBe('swapped');
      expect(await bob.received(world.nodes[0])).toBeGreaterThan(
        (coin(world.nodes[0]) * 499n) / 500n,
      );
      expect(bob.asked.map(({ purpose }) => purpose)).toEqual(['gas', 'escrow']);

      await second.evaluate(() => globalThis.swaps.close());
      expect(await open(second)).toBeUndefined();
      expect(await second.evaluate(swapOnTestNetwork)).toBe('swapped');
      await context.close();
    });
  });
});

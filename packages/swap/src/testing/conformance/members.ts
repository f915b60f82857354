// What a driver says before any escrow is paid for.

import { toHex } from '@quorate/sdk/internal/runtime';

import type { ChainSource } from '../../chains/driver.js';
import { expectChain } from '../../chains/expect-chain.js';
import { must, mustBeJson, mustEqual, mustFail } from './assert.js';
import { Deal } from './deal.js';
import type { Checks } from './harness.js';

export const MEMBER_CHECKS: Checks = {
  async 'it has every member, and a source that is JSON'(harness) {
    const chain = expectChain(await harness.connect(), 'The driver');
    mustBeJson(chain.source, 'source');
    const source = JSON.parse(JSON.stringify(chain.source)) as ChainSource;
    const again = await (harness.fromSource?.(source) ?? harness.connect());
    for (const name of ['id', 'symbol', 'decimals', 'mainnet', 'confirmations', 'pace'] as const)
      mustEqual(
        again[name],
        chain[name],
        `A driver that is built again must have the same ${name}.`,
      );
  },

  async 'it takes an address, and refuses what is none'(harness) {
    const chain = await harness.connect();
    const address = chain.checkAddress(await harness.newAddress());
    must(typeof address === 'string', 'checkAddress() must give a text, at once.', address);
    mustEqual(chain.checkAddress(address), address, 'checkAddress() must keep the usual form.');
    await chain.checkPayee(address);
    for (const text of ['', 'not an address', address.slice(0, -3)])
      await mustFail(
        () => chain.checkAddress(text),
        'invalid-argument',
        `checkAddress() must refuse "${text}".`,
      );
  },

  async 'its tip follows the chain'(harness) {
    const chain = await harness.connect();
    await harness.mine(1);
    const first = await chain.tip();
    must(Number.isSafeInteger(first.ticks), 'tip() must give whole ticks.', first);
    mustEqual(first.stale, false, 'tip() must not be stale just after a block.');
    await harness.advanceTo(first.ticks + 3);
    const { ticks } = await chain.tip();
    must(ticks >= first.ticks + 3, `tip() must have reached ${first.ticks + 3}.`, ticks);
  },

  async 'it quotes what it then asks for'(harness) {
    const deal = await Deal.agree(harness);
    const { chain, escrow } = deal;
    const minimum = await chain.minimum();
    const costs = await chain.costs({ amount: escrow.amount, hasAdvance: false });
    const { funder, claimer, refund } = costs;
    const figures = [funder, claimer].flatMap(({ fee, deposit, sending }) => [
      fee,
      deposit,
      sending,
    ]);
    const isAmount = (each: unknown): boolean => typeof each === 'bigint' && each >= 0n;
    must([...figures, refund].every(isAmount), 'costs() must give bigints from 0.', costs);
    must(
      isAmount(minimum) && minimum > claimer.fee,
      `minimum() must be a bigint above the claimer's fee, ${claimer.fee}n.`,
      minimum,
    );
    const quoted = { lock: escrow.amount + funder.deposit, claim: claimer.deposit };
    const deposit = { lock: funder.deposit, claim: claimer.deposit };
    for (const step of ['lock', 'claim'] as const) {
      const required = await deal.required(step);
      const asked = typeof required === 'object' ? required.amount : 0n;
      // Fees may move between the two calls.
      const rule = `requiredPayment() for a ${step} must be near the ${quoted[step]}n that costs() says.`;
      must(asked <= quoted[step] + deposit[step] / 2n, rule, asked);
    }
  },

  async 'a digest binds its escrow, and not the depth'(harness) {
    const [deal, other] = [await Deal.funded(harness), await Deal.funded(harness)];
    const digestOf = async (each: Deal): Promise<string> =>
      toHex(each.chain.digest(each.escrow, await each.deposit()));
    const digest = await digestOf(deal);
    must(digest !== (await digestOf(other)), 'digest() must differ between escrows.');
    const { id, amount } = await deal.deposit();
    // The two parties agree at different times, and a restarted engine remembers only this much.
    const escrow = { ...deal.escrow, since: deal.escrow.since - 1 };
    const again = (await harness.connect()).digest(escrow, {
      id,
      amount,
      depth: 99,
      spend: undefined,
    });
    mustEqual(
      toHex(again),
      digest,
      'digest() must not depend on since, or on more of a deposit than its id and amount.',
    );
  },
};

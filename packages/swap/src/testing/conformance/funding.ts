// How coins get into an escrow, and how a driver shows them.

import { must, mustEqual } from './assert.js';
import { Deal } from './deal.js';
import type { Checks } from './harness.js';

export const FUNDING_CHECKS: Checks = {
  async 'an unpaid escrow is empty, and asks for its amount'(harness) {
    const deal = await Deal.agree(harness);
    mustEqual(await deal.deposits(), [], 'deposits() must show nothing of an unpaid escrow.');
    const required = await deal.required('lock');
    const isEnough =
      typeof required === 'object' &&
      required.purpose === 'escrow' &&
      required.amount >= deal.escrow.amount;
    must(isEnough, "requiredPayment() for a lock must ask for the escrow's amount.", required);
    const again = await deal.required('lock');
    mustEqual(
      typeof again === 'object' && again.address,
      required.address,
      'requiredPayment() must name the same address each time.',
    );
    mustEqual(
      await deal.prepare(deal.transfer('lock')),
      undefined,
      'prepare() must give no lock before the payment.',
    );
    for (const holder of ['funder', 'claimer'] as const) {
      mustEqual(await deal.holds(holder), false, 'holdsCoins() must be false before any payment.');
      mustEqual(await deal.sweep(holder), 0n, 'A sweep of nothing must pay nothing.');
    }
  },

  async 'a deposit has a lasting id, and a depth that counts blocks'(harness) {
    const deal = await Deal.funded(harness);
    const { id, depth, spend } = await deal.deposit();
    must(
      typeof id === 'string' && id !== '' && id.length <= 100,
      "A deposit's id must have 1 to 100 characters.",
      id,
    );
    mustEqual(depth, 1, 'A deposit in the newest block must have depth 1.');
    mustEqual(spend, undefined, 'An unspent deposit must have no spend.');
    mustEqual(
      await deal.required('lock'),
      undefined,
      'requiredPayment() must not ask twice for a lock.',
    );
    mustEqual(
      await deal.prepare(deal.transfer('lock')),
      undefined,
      'prepare() must give no second lock.',
    );
    const { confirmations } = deal.chain;
    await harness.mine(confirmations);
    const { found } = await (
      await harness.connect()
    ).deposits({ ...deal.escrow, since: deal.escrow.since - 1 });
    mustEqual(
      found.map((each) => each.id),
      [id],
      "The other party's driver must find the deposit, under the same id.",
    );
    const later = (await deal.deposit()).depth;
    must(
      later >= confirmations && later <= confirmations + 1,
      `A deposit under ${confirmations} more blocks must have depth ${confirmations + 1}, or stop at confirmations.`,
      later,
    );
  },

  async 'a payment that is not mined has no depth'(harness) {
    const deal = await Deal.agree(harness);
    for (const step of ['claim', 'lock'] as const) {
      const required = await deal.required(step);
      if (typeof required !== 'object') continue;
      await deal.pay(step, required);
      if (step === 'claim')
        must(
          await deal.required(step),
          "requiredPayment() must not rely on a claim's fee that is not mined.",
        );
    }
    const found = await deal.deposits();
    await harness.mine(1);
    must(
      found.every(({ depth }) => depth === 0),
      'A deposit in the mempool must have depth 0.',
      found,
    );
    mustEqual(
      await deal.holds('funder'),
      true,
      'holdsCoins() must count what the funder has paid.',
    );
  },

  async 'a deposit is of its own terms only'(harness) {
    const { chain, escrow } = await Deal.funded(harness);
    const others = {
      locktime: { locktime: escrow.locktime + 1 },
      claimer: { claimer: escrow.account },
      funder: { funder: escrow.account },
    };
    for (const [name, change] of Object.entries(others)) {
      const { found } = await chain.deposits({ ...escrow, ...change });
      mustEqual(
        found,
        [],
        `deposits() must not show the deposit of an escrow with another ${name}.`,
      );
    }
    const amount = escrow.amount + 1n;
    const { found } = await chain.deposits({ ...escrow, amount });
    must(
      found.every((each) => each.amount < amount),
      'deposits() must show the amount that was paid, not the one that was agreed.',
      found,
    );
  },

  async 'a payment that is too small funds nothing, and comes back'(harness) {
    const deal = await Deal.agree(harness);
    const required = await deal.required('lock');
    must(typeof required === 'object', 'requiredPayment() must ask for a lock.', required);
    const amount = deal.escrow.amount / 2n;
    await deal.pay('lock', { ...required, amount });
    await harness.mine(1);
    await deal.attempt(deal.transfer('lock'));
    const found = await deal.deposits();
    must(
      found.every((each) => each.amount === amount),
      `deposits() must show the amount that was paid, ${amount}n.`,
      found,
    );
    must(
      await deal.required('lock'),
      'requiredPayment() must go on asking after too small a payment.',
    );
    await harness.advanceTo(deal.escrow.locktime);
    for (const deposit of found) await deal.payOut(await deal.refund(deposit));
    const back = await deal.sweep('funder');
    must(10n * back >= 9n * amount, `A refund or sweep must return ${amount}n, less fees.`, back);
  },

  async 'a reorganisation undoes a deposit'(harness) {
    if (!harness.reorganise) return 'skipped';
    const deal = await Deal.funded(harness);
    await deal.deposit();
    await harness.reorganise(1);
    const found = await deal.deposits();
    must(
      found.every(({ depth }) => depth === 0),
      'A deposit whose block is gone must have no depth.',
      found,
    );
    return undefined;
  },
};

// Tokens and advances, on chains that have them.

import { must, mustEqual, mustFail } from './assert.js';
import { Deal } from './deal.js';
import type { Checks, DriverHarness } from './harness.js';
import { checkClaim, checkRefund } from './payouts.js';

export const ASSET_CHECKS: Checks = {
  async 'it refuses a token that is not there'(harness) {
    const [chain, address] = [await harness.connect(), await harness.newAddress()];
    await mustFail(
      () => chain.readToken(address),
      'invalid-argument',
      'readToken() must refuse an address with no token.',
    );
  },

  async 'a token is read, and claimed whole'(harness) {
    if (harness.token === undefined) return 'skipped';
    const deal = await Deal.agree(harness, { token: harness.token });
    const { chain, escrow } = deal;
    const asset = await chain.readToken(harness.token);
    const isWhole =
      asset.chain === chain.id &&
      typeof asset.symbol === 'string' &&
      Number.isInteger(asset.decimals);
    must(isWhole, "readToken() must give the chain's id, a symbol and decimals.", asset);
    mustEqual(
      (await chain.readToken(asset.token)).token,
      asset.token,
      'readToken() must keep the usual form.',
    );
    await chain.checkToken(asset.token, escrow.amount, deal.payees.claimer);
    await deal.provide('claim');
    await deal.lock();
    // The engine asks the user's wallet once for each purpose of a step.
    const asked = deal.paid.map(({ step, purpose }) => `${step} ${purpose}`);
    must(
      new Set(asked).size === asked.length,
      'requiredPayment() must ask once for gas and once for the token.',
      asked,
    );
    const { token, amount } = deal.paid.find(({ purpose }) => purpose === 'escrow') ?? {};
    mustEqual(
      [token, amount],
      [asset.token, escrow.amount],
      'requiredPayment() must ask for exactly the token and its amount.',
    );
    const { found } = await chain.deposits({ ...escrow, token: undefined });
    mustEqual(found, [], "deposits() must not show a token as the chain's own coin.");
    return checkClaim(deal);
  },

  async 'a token is refunded whole'(harness) {
    if (harness.token === undefined) return 'skipped';
    return checkRefund(await Deal.funded(harness, { token: harness.token }));
  },

  async 'a paused token is refused, and freezes its deposit'(harness) {
    const { token } = harness;
    if (token === undefined || !harness.setPaused) return 'skipped';
    const deal = await Deal.funded(harness, { token });
    const { chain, escrow, payees } = deal;
    await harness.setPaused(true);
    try {
      await harness.mine(1);
      must((await deal.deposit()).frozen, 'A deposit of a paused token must be frozen.');
      await mustFail(
        () => chain.checkToken(token, escrow.amount, payees.claimer),
        'unsafe-terms',
        'checkToken() must refuse a paused token.',
      );
    } finally {
      await harness.setPaused(false);
      await harness.mine(1);
    }
    must(!(await deal.deposit()).frozen, 'A deposit must not be frozen once the pause ends.');
    return undefined;
  },

  async 'an advance pays for the claim of a coin'(harness) {
    if (!(await harness.connect()).canAdvance) return 'skipped';
    return checkClaim(await advanced(harness));
  },

  async 'an advance pays for the claim of a token'(harness) {
    if (!(await harness.connect()).canAdvance || harness.token === undefined) return 'skipped';
    const deal = await advanced(harness, harness.token);
    await checkClaim(deal);
    const own = deal.paid.filter(({ step }) => step.startsWith('claim'));
    return mustEqual(own, [], 'A claimer with an advance must be asked for nothing.');
  },

  async 'a refund follows an advance'(harness) {
    if (!(await harness.connect()).canAdvance) return 'skipped';
    return checkRefund(await advanced(harness));
  },
};

async function advanced(harness: DriverHarness, token?: string): Promise<Deal> {
  const deal = await Deal.agree(harness, { token, hasAdvance: true });
  must(
    deal.escrow.advance,
    "costs() must give the claimer's deposit, which is the size of an advance.",
  );
  const unasked = "requiredPayment() must count an advance towards the claim's fee.";
  mustEqual(await deal.required('claim'), undefined, unasked);
  await deal.lock();
  mustEqual(
    (await deal.deposit()).advanceDepth,
    undefined,
    'An advance must have no depth until it is released.',
  );
  await deal.provide('advance');
  must(await deal.send(deal.transfer('advance')), 'prepare() must give the advance.');
  await harness.mine(1);
  mustEqual(
    (await deal.deposit()).advanceDepth,
    1,
    'An advance in the newest block must have depth 1.',
  );
  mustEqual(
    await deal.prepare(deal.transfer('advance')),
    undefined,
    'prepare() must give no second advance.',
  );
  mustEqual(await deal.required('claim'), undefined, unasked);
  mustEqual(
    await deal.holds('claimer'),
    true,
    'holdsCoins() must count an advance for the claimer.',
  );
  return deal;
}

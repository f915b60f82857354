// Claims, refunds and sweeps.

import { must, mustEqual } from './assert.js';
import { Deal } from './deal.js';
import type { Checks } from './harness.js';

export const PAYOUT_CHECKS: Checks = {
  async 'a claim shows its witness, and pays the claimer'(harness) {
    await checkClaim(await Deal.funded(harness));
  },

  async 'preparing sends nothing, and repeating changes nothing'(harness) {
    const deal = await Deal.funded(harness);
    const { transfer } = await deal.claim();
    const first = await deal.prepare(transfer, { isFirstClaim: true });
    must(first, 'prepare() must give a first claim that is paid for.');
    mustEqual(
      (await deal.prepare(transfer))?.id,
      first.id,
      'prepare() must give previous back while fees stand.',
    );
    await harness.mine(1);
    mustEqual((await deal.deposit()).spend, undefined, 'prepare() must not broadcast.');
    deal.chain = await harness.connect();
    await deal.chain.broadcast(first);
    await deal.chain.broadcast(first).catch(() => undefined);
    await harness.mine(1);
    await deal.chain.broadcast(first).catch(() => undefined);
    const deposit = await deal.deposit();
    mustEqual(
      deposit.spend?.depth,
      1,
      'A stored claim must be mined after a restart, however often it is broadcast.',
    );
    mustEqual(
      await deal.prepare({ ...transfer, deposit }),
      undefined,
      'prepare() must give no claim of a deposit that is spent.',
    );
  },

  async "only the funder's signature for this deposit claims it"(harness) {
    const deal = await Deal.funded(harness);
    const forgeries = {
      "the claimer's signature": { signer: deal.keys.claimer },
      'a signature of another digest': { digest: new Uint8Array(32).fill(1) },
    };
    for (const [name, forgery] of Object.entries(forgeries)) {
      await deal.attempt((await deal.claim(forgery)).transfer);
      mustEqual((await deal.deposit()).spend, undefined, `A claim with ${name} must fail.`);
    }
    const { transfer } = await deal.claim();
    const thief = await harness.newAddress();
    await deal.attempt({ ...transfer, claimerKey: deal.keys.funder.secretKey, to: thief });
    mustEqual(
      await harness.balance(thief),
      0n,
      "A claim without the claimer's key must not pay another address.",
    );
    if (!(await deal.deposit()).spend) await deal.payOut(transfer);
  },

  async 'a refund waits for the time lock, and pays the funder'(harness) {
    await checkRefund(await Deal.funded(harness));
  },

  async 'a claim still works once the lock has opened, and bars the refund'(harness) {
    const deal = await Deal.funded(harness);
    const refund = await deal.refund();
    await harness.advanceTo(deal.escrow.locktime);
    const { transfer } = await deal.claim();
    must(
      await deal.send(transfer, { secondsLeft: -60 }),
      'prepare() must give a claim that is late.',
    );
    await harness.mine(1);
    await deal.attempt(refund);
    mustEqual((await deal.deposit()).spend?.kind, 'claim', 'A late claim must stand.');
  },

  async 'holdsCoins answers each query in order'(harness) {
    const [deal, unpaid] = [await Deal.funded(harness), await Deal.agree(harness)];
    const { id } = await deal.deposit();
    // What is left for fees would count too.
    await deal.sweep('funder');
    const query = { escrow: deal.escrow, holder: 'funder', except: undefined } as const;
    const queries = [{ ...query, escrow: unpaid.escrow }, query, { ...query, except: id }];
    const chain = await harness.connect();
    const rule =
      'holdsCoins() must count an unspent deposit for its funder, unless it is excepted.';
    mustEqual(await chain.holdsCoins(queries), [false, true, false], rule);
    mustEqual(await chain.holdsCoins([]), [], 'holdsCoins() must take an empty list.');
  },

  async 'a claim that a reorganisation undoes is sent again'(harness) {
    if (!harness.reorganise) return 'skipped';
    const deal = await Deal.funded(harness);
    const { transfer } = await deal.claim();
    await deal.payOut(transfer);
    await harness.reorganise(1);
    const deposit = await deal.deposit();
    must(!deposit.spend?.depth, 'A spend whose block is gone must have no depth.', deposit.spend);
    await deal.payOut({ ...transfer, deposit });
    return undefined;
  },
};

export async function checkClaim(deal: Deal): Promise<void> {
  const { transfer, reveals } = await deal.claim();
  must(
    await deal.send(transfer, { isFirstClaim: true }),
    'prepare() must give a first claim that is paid for.',
  );
  const pending = (await deal.deposit()).spend;
  must(!pending?.depth, 'A claim in the mempool must have depth 0.', pending);
  await deal.harness.mine(1);
  // The funder's driver has sent none of this.
  const { found } = await (await deal.harness.connect()).deposits(deal.escrow);
  const { spend, amount } = found.find(({ id }) => id === transfer.deposit.id) ?? {};
  mustEqual(
    { kind: spend?.kind, depth: spend?.depth, amount },
    { kind: 'claim', depth: 1, amount: deal.escrow.amount },
    'deposits() must show a claimed deposit with its amount, to a driver that did not send the claim.',
  );
  for (const each of [spend, pending])
    if (each)
      must(
        await reveals(each.signature),
        "A claim's spend must have the funder's signature, from which the witness is extracted.",
        each.signature,
      );
  await checkReceived(deal, 'claimer');
  await deal.sweep('funder');
  mustEqual(await deal.holds('funder'), false, 'holdsCoins() must be false once all is paid out.');
}

export async function checkRefund(deal: Deal): Promise<void> {
  await deal.attempt(await deal.refund());
  mustEqual((await deal.deposit()).spend, undefined, 'A refund before the time lock must fail.');
  await deal.harness.advanceTo(deal.escrow.locktime);
  await deal.payOut(await deal.refund());
  mustEqual(
    await deal.prepare(await deal.refund()),
    undefined,
    'prepare() must give no refund of a deposit that is spent.',
  );
  await checkReceived(deal, 'funder');
}

async function checkReceived(deal: Deal, holder: 'funder' | 'claimer'): Promise<void> {
  const { amount, token, advance = 0n } = deal.escrow;
  const arrived = await deal.harness.balance(deal.payees[holder], token);
  if (arrived === 0n)
    mustEqual(
      await deal.holds(holder),
      true,
      'holdsCoins() must count coins that wait for a sweep.',
    );
  const received = await deal.sweep(holder);
  const least = token ? amount : (9n * (amount - advance)) / 10n;
  must(
    received >= least,
    `The ${holder}'s address must get ${amount}n${token ? '' : ', less fees'}.`,
    received,
  );
  mustEqual(await deal.holds(holder), false, 'holdsCoins() must be false once all is paid out.');
}

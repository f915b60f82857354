import { secp256k1 } from '@noble/curves/secp256k1.js';
import {
  bytesToHex,
  concat,
  encodeDeployData,
  getCreateAddress,
  numberToHex,
  pad,
  parseEther,
  parseTransaction,
  size,
} from 'viem';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';

import { Contract } from '../src/chains/evm/contract.js';
import { LAUNCHER } from '../src/generated/escrow.js';
import { adapted, agree, AMOUNT, funded, keyPair } from './support/evm-escrow.js';
import { startEvm } from './support/evm.js';

let net, chain, stranger;
beforeAll(async () => {
  net = await startEvm();
  ({ chain } = net);
  [, stranger] = await net.rpc('eth_accounts');
});
afterEach(async () => {
  await net.spikeFees(1);
  await net.rpc('anvil_dropAllTransactions');
});
afterAll(() => net?.close());

/** Mines a call that our own code would not have made, and gives the receipt. */
async function force({ value = 0n, ...call }, from = stranger) {
  await net.rpc('anvil_impersonateAccount', from);
  const request = { from, ...call, value: numberToHex(value), gas: numberToHex(1_000_000) };
  const id = await net.rpc('eth_sendTransaction', request);
  await net.mine();
  return net.rpc('eth_getTransactionReceipt', id);
}

async function expectRevert(call, reason) {
  await expect(net.rpc('eth_call', call, 'latest')).rejects.toThrow(reason);
}

describe('an escrow', () => {
  test('is paid for, locked, claimed and swept', async () => {
    const swap = await agree(net);
    const required = await swap.requiredPayment('lock');
    expect(required).toMatchObject({ purpose: 'escrow', address: swap.contract.funder });
    expect(await swap.requiredPayment('claim')).toMatchObject({
      purpose: 'gas',
      address: swap.contract.claimer,
    });
    await net.pay(required.address, required.amount);
    expect(await swap.requiredPayment('lock')).toBeUndefined();
    expect(await swap.prepare(swap.lock)).toBeUndefined();
    await swap.provide('claim');

    const lock = await swap.send(swap.lock);
    expect(await swap.deposit()).toMatchObject({ depth: 0 });
    await net.mine();
    expect(await swap.deposit()).toEqual({
      id: swap.contract.address,
      transaction: lock.id,
      amount: AMOUNT,
      depth: 1,
    });
    expect(await chain.requiredPayment(swap.escrow, 'lock', [])).toBeUndefined();
    expect(await swap.prepare(swap.lock, lock)).toBeUndefined();
    await chain.broadcast(lock);

    const { claim, expectWitnessIn } = await adapted(swap);
    const sent = await swap.send(claim);
    const { spend } = await swap.deposit();
    expect(spend).toMatchObject({ kind: 'claim', depth: 0 });
    await expectWitnessIn(spend);
    await net.mine(2);
    expect(await swap.deposit()).toMatchObject({
      amount: AMOUNT,
      depth: 3,
      spend: { ...spend, depth: 2 },
    });
    const { logs } = await net.rpc('eth_getTransactionReceipt', sent.id);
    expect(logs[0].data).toContain(bytesToHex(claim.signature).slice(2));

    const sweep = { kind: 'sweep', key: swap.claimer.secretKey, to: await net.newAddress() };
    const swept = await swap.send(sweep);
    await net.mine();
    expect(await swap.prepare(sweep, swept)).toEqual(swept);
    await net.mine();
    expect(await swap.prepare(sweep, swept)).toBeUndefined();
    expect(await net.balance(sweep.to)).toBeGreaterThan(AMOUNT);
    expect(await net.balance(swap.contract.claimer)).toBeLessThan(parseEther('0.0001'));
  });

  test('is not ready for a claim while its gas is only pending', async () => {
    const swap = await agree(net);
    const { address, amount } = await swap.requiredPayment('claim');
    await net.pay(address, amount);
    expect(await swap.requiredPayment('claim')).toBe('pending');
    await net.mine();
    expect(await swap.requiredPayment('claim')).toBeUndefined();
  });

  test.each([0, 1])('takes a signature with recovery id %i', async (recovery) => {
    const swap = await funded(net);
    let signed;
    do signed = await adapted(swap);
    while (signed.claim.recovery !== recovery);
    await swap.send(signed.claim);
    await net.mine();
    await signed.expectWitnessIn((await swap.deposit()).spend);
  });

  test('gives away the witness when a stranger claims with a high s, after the deadline', async () => {
    const swap = await funded(net);
    const { claim, expectWitnessIn } = await adapted(swap);
    const { r, s } = secp256k1.Signature.fromBytes(claim.signature);
    const high = new secp256k1.Signature(r, secp256k1.Point.Fn.ORDER - s).toBytes();
    await net.advanceTo(swap.escrow.locktime + 1);
    const before = await net.balance(swap.contract.claimer);
    await force(swap.contract.claim(high, 1 - claim.recovery));
    expect(await net.balance(swap.contract.claimer)).toBe(before + AMOUNT);
    const { spend } = await swap.deposit();
    expect(spend.signature).toEqual(high);
    await expectWitnessIn(spend);
    await expectRevert(swap.contract.refund(), 'spent');
    await expectRevert(swap.contract.claim(claim.signature, claim.recovery), 'spent');
    expect(await swap.prepare(claim)).toBeUndefined();
    expect(await swap.prepare(swap.refund)).toBeUndefined();
  });

  test('refuses another signer, and a signature for another contract or chain', async () => {
    const swap = await funded(net);
    const claims = [
      (await adapted(swap, { signer: swap.claimer })).claim,
      (
        await adapted(swap, {
          digest: chain.digest({ ...swap.escrow, account: keyPair().publicKey }),
        })
      ).claim,
      (await adapted(swap, { digest: swap.contract.digest(1337) })).claim,
    ];
    for (const claim of [...claims, { ...claims[0], signature: new Uint8Array(64) }]) {
      await expectRevert(swap.contract.claim(claim.signature, claim.recovery), 'wrong signature');
      await expect(swap.prepare(claim)).rejects.toMatchObject({ code: 'invalid-signature' });
    }
  });

  test('is refunded from its deadline on, and only once', async () => {
    const swap = await funded(net);
    await net.advanceTo(swap.escrow.locktime - 1);
    await expectRevert(swap.contract.refund(), 'too early');
    expect(await swap.prepare(swap.refund)).toBeUndefined();
    await net.advanceTo(swap.escrow.locktime);
    expect(await swap.requiredPayment('refund')).toBeUndefined();
    await net.spikeFees(1000);
    expect(await swap.requiredPayment('refund')).toMatchObject({
      purpose: 'gas',
      address: swap.contract.funder,
    });
    await swap.provide('refund');
    const sent = await swap.send(swap.refund);
    await net.mine();
    expect(await swap.deposit()).toMatchObject({
      amount: AMOUNT,
      spend: { kind: 'refund', depth: 1 },
    });
    expect(await net.balance(swap.contract.funder)).toBeGreaterThan(AMOUNT);
    const { claim } = await adapted(swap);
    await expectRevert(swap.contract.claim(claim.signature, claim.recovery), 'spent');
    await expectRevert(swap.contract.refund(), 'spent');
    expect(await swap.prepare(swap.refund, sent)).toBeUndefined();
  });

  test("is not spoilt by a stranger's wei", async () => {
    const swap = await agree(net);
    await net.pay(swap.contract.address, 1n);
    await swap.provide('lock');
    await swap.send(swap.lock);
    await net.mine();
    expect(await net.balance(swap.contract.address)).toBe(AMOUNT + 1n);
    expect((await swap.deposit()).amount).toBe(AMOUNT);
  });
});

describe('a look-alike', () => {
  /** A constructor that sets the first storage slot and then returns `code`. */
  function forgery(code, slot) {
    const length = numberToHex(size(code), { size: 2 });
    return concat(['0x7f', pad(slot), '0x600055', '0x61', length, '0x8060306000396000f3', code]);
  }
  const launch = (creation) => encodeDeployData({ ...LAUNCHER, args: [creation] });

  test.each([
    [
      'other code',
      '0x1',
      ({ runtime }) => ({ data: launch(forgery(`${runtime}00`, '0x00')), value: AMOUNT }),
    ],
    [
      'storage that says "claimed"',
      '0x1',
      ({ runtime }) => ({ data: launch(forgery(runtime, '0x01')) }),
    ],
    ['too little in it', '0x0', (contract) => ({ ...contract.lock(), value: AMOUNT - 1n })],
    ['an earlier deadline', '0x1', (_, escrow) => new Contract({ ...escrow, locktime: 1 }).lock()],
  ])('with %s is no deposit', async (_, status, deployment) => {
    const swap = await agree(net);
    await swap.provide('lock');
    const receipt = await force(deployment(swap.contract, swap.escrow), swap.contract.funder);
    expect(receipt.status).toBe(status);
    expect((await chain.deposits(swap.escrow)).found).toEqual([]);
  });

  test('that is deployed directly, with the true code and a false age, is no deposit', async () => {
    const swap = await agree(net);
    const { funder, runtime } = swap.contract;
    await swap.provide('lock');
    await force({ data: forgery(runtime, '0x0100'), value: AMOUNT }, funder);
    const address = getCreateAddress({ from: funder, nonce: 0n });
    expect(await net.rpc('eth_getCode', address, 'latest')).toBe(runtime);
    expect((await chain.deposits(swap.escrow)).found).toEqual([]);
  });

  test('at the true address is known by its balance and its code', async () => {
    const { contract, deposit } = await funded(net);
    await net.rpc('anvil_setBalance', contract.address, '0x5');
    expect((await deposit()).amount).toBe(5n);
    await net.rpc('anvil_setCode', contract.address, `${contract.runtime}00`);
    expect(await deposit()).toBeUndefined();
  });
});

describe('a transaction', () => {
  test('is replaced when fees rise, as far as the account can pay', async () => {
    const swap = await funded(net);
    const { claim } = await adapted(swap);
    const first = await swap.send(claim);
    expect(await swap.prepare(claim, first)).toEqual(first);
    await net.spikeFees(6);
    await net.mine();
    expect((await swap.deposit()).spend).toBeUndefined();
    expect(await swap.requiredPayment('claim')).toBeUndefined();
    const second = await swap.send(claim, first);

    await net.spikeFees(200);
    const third = await swap.prepare(claim, second);
    const { gas, maxFeePerGas } = parseTransaction(third.raw);
    expect(gas * maxFeePerGas).toBeLessThanOrEqual(await net.balance(swap.contract.claimer));
    expect(await swap.prepare(claim, third)).toEqual(third);
    await swap.provide('claim');
    expect((await swap.send(claim, third)).nonce).toBe(0);
    await net.mine();
    expect((await swap.deposit()).spend).toMatchObject({ kind: 'claim', depth: 1 });
  });

  test('is replaced as blocks pass, sooner and higher near the deadline', async () => {
    const swap = await agree(net);
    await swap.provide('lock');
    const first = await swap.send(swap.lock);
    const after = (seconds, secondsLeft) =>
      chain.prepare(swap.escrow, swap.lock, {
        tip: { ticks: first.since + seconds, stale: false },
        secondsLeft,
        previous: first,
      });
    expect(await after(1, Infinity)).toEqual(first);
    const offers = [first, await after(4, Infinity), await after(1, 60)];
    const [low, middle, high] = offers.map(({ raw }) => parseTransaction(raw).maxPriorityFeePerGas);
    expect(middle * 10n).toBeGreaterThan(low * 11n);
    expect(high).toBeGreaterThan(middle);
    for (const offer of offers) await chain.broadcast(offer);
    await net.mine();
    expect((await net.rpc('eth_getTransactionReceipt', offers[2].id)).status).toBe('0x1');
  });

  test('is sent again after a reorg', async () => {
    const swap = await funded(net);
    await net.reorg(1, { keepTransactions: true });
    expect((await swap.deposit()).depth).toBe(0);
    await net.mine();
    await net.reorg(1, { keepTransactions: false });
    expect(await swap.deposit()).toBeUndefined();
    await swap.send(swap.lock);
    await net.mine();
    const { claim } = await adapted(swap);
    const sent = await swap.send(claim);
    await net.mine();
    await net.reorg(1, { keepTransactions: false });
    expect(await swap.deposit()).toMatchObject({ depth: 3, spend: undefined });
    await swap.send(claim, sent);
    await net.mine();
    expect((await swap.deposit()).spend).toMatchObject({ kind: 'claim', depth: 1 });
  });
});

describe('a sweep', () => {
  async function sweepOf(balance, code) {
    const swap = await agree(net);
    const sweep = { kind: 'sweep', key: swap.account.secretKey, to: await net.newAddress() };
    if (code) await net.rpc('anvil_setCode', sweep.to, code);
    await net.pay(swap.contract.funder, balance);
    await net.mine();
    return { swap, sweep };
  }

  test('pays a contract that needs gas, but not one that refuses', async () => {
    const { swap, sweep } = await sweepOf(AMOUNT, '0x60006000fd');
    await expect(swap.prepare(sweep)).rejects.toMatchObject({ code: 'chain-failed' });
    await net.rpc('anvil_setCode', sweep.to, '0x34600055');
    await swap.send(sweep);
    await net.mine();
    expect(await net.balance(sweep.to)).toBeGreaterThan(parseEther('0.999'));
  });

  test('leaves dust, but does not give up the coins in a fee spike', async () => {
    const dust = await sweepOf(1000n);
    expect(await dust.swap.prepare(dust.sweep)).toBeUndefined();
    const { swap, sweep } = await sweepOf(AMOUNT);
    await net.spikeFees(1e6);
    const waiting = await swap.prepare(sweep);
    expect(parseTransaction(waiting.raw).value).toBeGreaterThanOrEqual(parseEther('0.9'));
    await net.spikeFees(1);
    let sent = waiting;
    while ((sent = await swap.prepare(sweep, sent))) {
      await chain.broadcast(sent);
      await net.mine();
    }
    expect(await net.balance(sweep.to)).toBeGreaterThan(parseEther('0.999'));
  });

  test('waits for finality when the transaction that it replaced is mined', async () => {
    const { swap, sweep } = await sweepOf(AMOUNT);
    const first = await swap.send(sweep);
    await net.spikeFees(10);
    const second = await swap.prepare(sweep, first);
    expect(second.id).not.toBe(first.id);
    await net.spikeFees(1);
    await net.mine();
    const settling = await swap.send(sweep, second);
    expect(settling).toMatchObject(second);
    await net.mine();
    expect(await swap.prepare(sweep, settling)).toBeUndefined();
  });

  test("leaves room for a rollup's data fee", async () => {
    const oracle = '0x420000000000000000000000000000000000000F';
    const fee = parseEther('0.01');
    const { swap, sweep } = await sweepOf(AMOUNT);
    await net.rpc(
      'anvil_setCode',
      oracle,
      concat(['0x7f', pad(numberToHex(fee)), '0x60005260206000f3']),
    );
    const rollup = await net.connect();
    const { raw } = await rollup.prepare(swap.escrow, sweep, {
      tip: await rollup.tip(),
      secondsLeft: Infinity,
    });
    const required = await rollup.requiredPayment(swap.escrow, 'claim', []);
    await net.rpc('anvil_setCode', oracle, '0x');
    const { value, gas, maxFeePerGas } = parseTransaction(raw);
    expect(AMOUNT - value - gas * maxFeePerGas).toBe(2n * fee);
    expect(required.amount).toBeGreaterThan(10n * fee);
  });
});

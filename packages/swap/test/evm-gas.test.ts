// What is measured, what a node is shown, and what happens when it gives no figure.

import { bytesToHex, numberToHex, parseTransaction } from 'viem';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';

import { REHEARSAL } from '../src/generated/escrow.js';
import { adapted, agree, funded } from './support/evm-escrow.js';
import { failure, withQuirk } from './support/evm-quirks.js';
import { startEvm } from './support/evm.js';

let net;
beforeAll(async () => void (net = await startEvm()));
afterEach(() => net.reset());
afterAll(() => net?.close());

const gasOf = ({ raw }) => parseTransaction(raw).gas!;
const isRehearsal = ({ params }) => params[0]?.data?.startsWith(REHEARSAL.bytecode) === true;
const isEstimate = (question) => question.method === 'eth_estimateGas' || isRehearsal(question);

/** As after a fork that makes everything so many times dearer. */
function raiseGas(factor: bigint) {
  withQuirk(async (question, ask) => {
    if (isEstimate(question))
      return { result: numberToHex(factor * BigInt(await ask()), { size: 32 }) };
  });
}

/** With a client of its own, which has measured nothing else. */
async function readyToClaim() {
  const swap = await funded(net, { chain: await net.connect() });
  return { swap, ...(await adapted(swap)) };
}

test("the required payments and the minimum follow the node's figures", async () => {
  const figures = async () => {
    const swap = await agree(net, { chain: await net.connect() });
    const [lock, claim] = [await swap.requiredPayment('lock'), await swap.requiredPayment('claim')];
    return [lock.amount - swap.escrow.amount, claim.amount, await swap.chain.minimum()];
  };
  const before = await figures();
  raiseGas(8n);
  for (const [k, figure] of (await figures()).entries())
    expect(figure).toBeGreaterThan(7n * before[k]);
});

test('a claim is never shown to the node, nor does it need state overrides', async () => {
  const { swap, claim } = await readyToClaim();
  const asked = withQuirk(({ params }) => (params.length > 2 ? failure('too many') : undefined));
  const stored = await swap.prepareFirst(claim);
  await swap.prepareFirst(claim, stored);
  await swap.prepare(claim);
  await net.spikeFees(4);
  expect((await swap.prepare(claim, stored)).id).not.toBe(stored.id);
  expect(asked.filter(isRehearsal)).toHaveLength(4);
  for (const half of [claim.signature.subarray(0, 32), claim.signature.subarray(32)])
    expect(JSON.stringify(asked)).not.toContain(bytesToHex(half).slice(2));
});

describe('a first claim', () => {
  test('has gas to spare for a fork', async () => {
    const { swap, claim } = await readyToClaim();
    const sent = await swap.prepareFirst(claim);
    await swap.chain.broadcast(sent);
    await net.mine();
    const { status, gasUsed } = await net.rpc('eth_getTransactionReceipt', sent.id);
    expect(status).toBe('0x1');
    expect(gasOf(sent)).toBeGreaterThan(3n * BigInt(gasUsed));
  });

  test('is refused if its rehearsal fails, even with one stored', async () => {
    const { swap, claim } = await readyToClaim();
    const stored = await swap.prepareFirst(claim);
    withQuirk((question) => (isRehearsal(question) ? failure('execution reverted') : undefined));
    for (const previous of [undefined, stored])
      await expect(swap.prepareFirst(claim, previous)).rejects.toThrow('execution reverted');
  });

  test('is refused if there is no escrow', async () => {
    const swap = await agree(net);
    await expect(swap.prepareFirst((await adapted(swap)).claim)).rejects.toThrow('no unspent');
  });

  test.each([
    ['prices', () => net.spikeFees(50)],
    ['gas', () => raiseGas(20n)],
  ])('waits for a payment when %s outgrow its account', async (_, raise) => {
    const { swap, claim } = await readyToClaim();
    const stored = await swap.prepareFirst(claim);
    await raise();
    await expect(swap.prepareFirst(claim, stored)).rejects.toThrow('for gas');
    expect(await swap.requiredPayment('claim')).toMatchObject({ purpose: 'gas' });
    await swap.provide('claim');
    const fresh = await swap.prepareFirst(claim, stored);
    expect(fresh.id).not.toBe(stored.id);
    await swap.chain.broadcast(fresh);
    await net.mine();
    expect((await swap.deposit()).spend).toMatchObject({ kind: 'claim', depth: 1 });
  });

  test('does not reuse one with another signature', async () => {
    const { swap, claim } = await readyToClaim();
    const stored = await swap.prepareFirst((await adapted(swap)).claim);
    const { raw } = await swap.prepareFirst(claim, stored);
    expect(raw).toContain(bytesToHex(claim.signature).slice(2));
  });
});

test('a pending transaction whose gas has become too little is replaced', async () => {
  const swap = await agree(net);
  await swap.provide('lock');
  const first = await swap.send(swap.lock);
  raiseGas(2n);
  const second = await swap.send(swap.lock, first);
  expect(gasOf(second)).toBeGreaterThan((19n * gasOf(first)) / 10n);
  await net.mine();
  expect((await net.rpc('eth_getTransactionReceipt', second.id)).status).toBe('0x1');
});

describe('when the node gives no figure', () => {
  const noGas = (question) => (isEstimate(question) ? failure('busy') : undefined);
  const noPrice = ({ method }) => (method === 'eth_gasPrice' ? failure('busy') : undefined);

  test.each([
    ['claim', 'gas', noGas],
    ['claim', 'fee', noPrice],
    ['refund', 'gas', noGas],
  ])('a %s goes out with a guess of its %s, and says so', async (kind, guessed, quirk) => {
    const { swap, claim } = await readyToClaim();
    if (kind === 'refund') await net.advanceTo(swap.escrow.locktime);
    const chain = await net.connect();
    withQuirk(quirk);
    const sent = await chain.prepare(swap.escrow, kind === 'claim' ? claim : swap.refund, {
      tip: await chain.tip(),
      secondsLeft: Infinity,
    });
    expect(sent.warning).toContain(`this ${kind} rests on a guess of its ${guessed}.`);
    await chain.broadcast(sent);
    await net.mine();
    expect((await swap.deposit()).spend).toMatchObject({ kind, depth: 1 });
  });

  test('the warning goes once the guess is borne out', async () => {
    const { swap, claim } = await readyToClaim();
    let isBusy = true;
    withQuirk((question) => (isBusy ? noGas(question) : undefined));
    const { warning, ...rest } = await swap.prepare(claim);
    isBusy = false;
    expect(warning).toBeDefined();
    expect(await swap.prepare(claim, { ...rest, warning })).toEqual(rest);
  });

  test('nothing is asked for or locked', async () => {
    const swap = await agree(net);
    await swap.provide('lock');
    const chain = await net.connect();
    withQuirk(noGas);
    await expect(swap.prepare(swap.lock)).rejects.toThrow('busy');
    await expect(chain.requiredPayment(swap.escrow, 'claim', [])).rejects.toThrow('busy');
    await expect(chain.minimum()).rejects.toThrow('busy');
  });
});

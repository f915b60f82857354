// Tokens in one escrow, with no engine.

import { encodeFunctionData, numberToHex, pad, parseEther, stringToHex } from 'viem';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';

import { TOKEN_ESCROW } from '../src/generated/escrow.js';
import { adapted, agree, funded } from './support/evm-escrow.js';
import { failure, withQuirk } from './support/evm-quirks.js';
import { startEvm } from './support/evm.js';
import { deployProxied, deployToken } from './support/tokens.js';

const amount = 25_000_000n;
const wordOf = (text) => pad(stringToHex(text), { dir: 'right' });
const refusal = (code, words) => ({ code, message: expect.stringContaining(words) });

let net, chain, payee;
beforeAll(async () => {
  net = await startEvm();
  ({ chain } = net);
  payee = await net.newAddress();
}, 60_000);
afterEach(() => net.reset());
afterAll(() => net?.close());

const SAFE = {
  'a plain token': [() => deployToken(net, 'Plain'), 'PLAIN', 18],
  'one of six decimals behind a proxy': [() => deployProxied(net), 'DOLLAR', 6],
  'one that returns no boolean': [() => deployToken(net, 'Early', wordOf('USDT')), 'USDT', 6],
};

/** Sends what a sweep gives until it gives nothing. */
async function sweep(swap, { secretKey: key }, to) {
  for (let sent, step = 0; (sent = await swap.prepare({ kind: 'sweep', key, to }, sent)); step++) {
    expect(step).toBeLessThan(5);
    await chain.broadcast(sent);
    await net.mine(2);
  }
}

async function claim(swap) {
  const { claim, expectWitnessIn } = await adapted(swap);
  await swap.send(claim);
  await net.mine();
  await expectWitnessIn((await swap.deposit()).spend);
}

function callAs(from, { contract }, functionName, ...args) {
  const data = encodeFunctionData({ abi: TOKEN_ESCROW.abi, functionName, args });
  return net.rpc('eth_call', { from, to: contract.address, data }, 'latest');
}

const holds = async ({ escrow }, holder, except?) =>
  (await chain.holdsCoins([{ escrow, holder, except }]))[0];

describe.each(Object.entries(SAFE))('%s', (_, [deploy, symbol, decimals]) => {
  let token;
  beforeAll(async () => void (token = await deploy()), 60_000);

  test('is read from the chain, and passes the check', async () => {
    const asset = { chain: chain.id, token: token.address, symbol, decimals };
    expect(await chain.readToken(token.address.toLowerCase())).toEqual(asset);
    await expect(chain.checkToken(token.address, amount, payee)).resolves.toBeUndefined();
  });

  test('is claimed, and reaches the payee whole', async () => {
    const [swap, to] = [await funded(net, { token, amount }), await net.newAddress()];
    expect(await swap.deposit()).toMatchObject({ amount, depth: 1, frozen: false });
    await claim(swap);
    expect(await holds(swap, 'claimer')).toBe(true);
    await sweep(swap, swap.claimer, to);
    expect(await token.balance(to)).toBe(amount);
    expect(await holds(swap, 'claimer')).toBe(false);
  });

  test('is refunded on the gas that its lock left', async () => {
    const [swap, to] = [await funded(net, { token, amount }), await net.newAddress()];
    expect(await swap.prepare(swap.refund)).toBeUndefined();
    await net.advanceTo(swap.escrow.locktime);
    expect(await swap.requiredPayment('refund')).toBeUndefined();
    await swap.send(swap.refund);
    await net.mine();
    await sweep(swap, swap.account, to);
    expect(await token.balance(to)).toBe(amount);
    expect(await holds(swap, 'funder')).toBe(false);
  });
});

describe('a token is refused', () => {
  const dollar = async (...change) => {
    const token = await deployToken(net, 'Dollar');
    await token.change(...change);
    return token;
  };
  const quiet = async (...change) => {
    const token = await deployToken(net, 'Quiet');
    await token.change(...change);
    return token;
  };

  test.each([
    ['that takes a fee out of a transfer', () => dollar('setFee', 1n), 'fee on transfer'],
    ['that takes a fee on top', () => deployToken(net, 'FeeOnTop'), 'fee on transfer'],
    ['that rebases', () => deployToken(net, 'Rebasing', parseEther('1.25')), 'rebasing'],
    ['that has not rebased yet', () => deployToken(net, 'Rebasing', parseEther('1')), 'rebasing'],
    ['that is paused', () => dollar('setPaused', true), 'paused'],
    ['that has blocked the payee', () => dollar('setBlocked', payee, true), 'blocked'],
    ['that takes a fee only from a payout', () => quiet('setSkimming', true), 'fee on transfer'],
    [
      'that would pay a payee who cannot spend',
      () => quiet('setFrozen', payee),
      'blocked your address',
    ],
    ['that allows no approval', () => quiet('setApproving', false), 'approval'],
    ['that sums many slots', () => deployToken(net, 'Scattered'), 'not plain numbers'],
    ['whose transfer returns false', () => quiet('setFailing', true), 'would not be paid out'],
  ])('%s', async (_, deploy, words) => {
    const { address } = await deploy();
    await expect(chain.checkToken(address, amount, payee)).rejects.toMatchObject(
      refusal('unsafe-terms', words),
    );
  });

  test('that is no contract, or would be paid to itself', async () => {
    await expect(chain.readToken(payee)).rejects.toMatchObject(
      refusal('invalid-argument', 'not an ERC-20'),
    );
    const { address } = await deployToken(net, 'Plain');
    await expect(chain.checkToken(address, amount, address)).rejects.toThrow('would be lost');
  });

  test('by a node that cannot check it', async () => {
    const { address } = await deployToken(net, 'Plain');
    withQuirk(({ method }) =>
      method === 'eth_createAccessList' ? failure('no such method', -32601) : undefined,
    );
    await expect(chain.checkToken(address, amount, payee)).rejects.toMatchObject(
      refusal('chain-failed', 'eth_createAccessList'),
    );
  });

  test('that has turned a fee on before the user is asked to pay', async () => {
    const swap = await agree(net, { token: await dollar('setFee', 1n), amount });
    await expect(swap.requiredPayment('lock')).rejects.toMatchObject({ code: 'unsafe-terms' });
  });
});

test('a symbol cannot pass for an amount or an address', async () => {
  for (const symbol of ['USDC (0xA0b8)', '000 USDC', 'USD\u202eC', '']) {
    const { address } = await deployToken(net, 'Early', wordOf(symbol));
    expect((await chain.readToken(address)).symbol).toBe('TOKEN');
  }
});

describe('in an escrow', () => {
  const start = async (options = {}) => {
    const token = await deployToken(net, 'Dollar');
    return {
      token,
      swap: await funded(net, { token, amount, ...options }),
      to: await net.newAddress(),
    };
  };

  test('gas is asked for before the token, each with its link', async () => {
    const token = await deployToken(net, 'Plain');
    const swap = await agree(net, { token, amount });
    const { funder: address } = swap.contract;
    const gas = await swap.requiredPayment('lock');
    expect(gas).toEqual({
      purpose: 'gas',
      address,
      amount: gas.amount,
      uri: `ethereum:${address}@31337?value=${gas.amount}`,
    });
    await swap.provide('lock');
    await token.change('mint', address, 1n);
    expect(await swap.prepare(swap.lock)).toBeUndefined();
    expect(await swap.requiredPayment('lock')).toEqual({
      ...{ purpose: 'escrow', address, token: token.address, amount: amount - 1n },
      uri: `ethereum:${token.address}@31337/transfer?address=${address}&uint256=${amount - 1n}`,
    });
  });

  test('a funder cannot lock less through a fee that was turned on late', async () => {
    const token = await deployToken(net, 'Dollar');
    const swap = await agree(net, { token, amount });
    await swap.provide('lock');
    await swap.provide('lock');
    await swap.send(swap.lock);
    await net.mine();
    const lock = await swap.prepare(swap.lock);
    await token.change('setFee', 1n);
    await chain.broadcast(lock);
    await net.mine();
    expect([await swap.deposit(), await swap.prepare(swap.lock)]).toEqual([undefined, undefined]);
    const to = await net.newAddress();
    await token.change('setFee', 0n);
    await sweep(swap, swap.account, to);
    expect(await token.balance(to)).toBe(amount);
  });

  test.each([
    ['a pause', () => ['setPaused']],
    ['a block of the escrow', ({ contract }) => ['setBlocked', contract.address]],
  ])('%s shows, and delays the payout but not the claim', async (_, changeOf) => {
    const { token, swap, to } = await start();
    await token.change(...changeOf(swap), true);
    expect((await swap.deposit()).frozen).toBe(true);
    await claim(swap);
    await net.advanceTo(swap.escrow.locktime);
    await expect(callAs(to, swap, 'refund')).rejects.toThrow('spent');
    await expect(sweep(swap, swap.claimer, to)).rejects.toThrow('The tokens stay yours');
    await token.change(...changeOf(swap), false);
    await sweep(swap, swap.claimer, to);
    expect(await token.balance(to)).toBe(amount);
  });

  test('only the owner withdraws, and nobody while it is open', async () => {
    const { swap, to } = await start();
    const { funder, claimer } = swap.contract;
    for (const from of [funder, claimer])
      await expect(callAs(from, swap, 'withdraw', to)).rejects.toThrow('open');
    await claim(swap);
    for (const from of [funder, to])
      await expect(callAs(from, swap, 'withdraw', to)).rejects.toThrow('not the owner');
    await expect(callAs(claimer, swap, 'withdraw', to)).resolves.toBe('0x');
  });

  test('a claim with another key, or a refund before its time, fails', async () => {
    const { swap, to } = await start();
    const { claim } = await adapted(swap, { signer: swap.claimer });
    const call = swap.contract.claim(claim.signature, claim.recovery);
    await expect(net.rpc('eth_call', call, 'latest')).rejects.toThrow('wrong signature');
    await expect(callAs(to, swap, 'refund')).rejects.toThrow('too early');
  });

  test('tokens that come late are found, and their sweep asks for gas', async () => {
    const token = await deployToken(net, 'Plain');
    const [swap, to] = [await agree(net, { token, amount }), await net.newAddress()];
    await token.change('mint', swap.contract.funder, amount / 10_000n);
    expect([await holds(swap, 'funder'), await swap.requiredPayment('funder-sweep')]).toEqual([
      false,
      undefined,
    ]);
    await token.change('mint', swap.contract.funder, 1n);
    expect(await holds(swap, 'funder')).toBe(true);
    await expect(sweep(swap, swap.account, to)).rejects.toThrow('lacks the gas');
    await swap.provide('funder-sweep');
    await sweep(swap, swap.account, to);
    expect(await token.balance(to)).toBe(amount / 10_000n + 1n);
  });

  test('a whole token is never dust, however large the swap', async () => {
    const token = await deployToken(net, 'Dollar');
    const swap = await agree(net, { token, amount: 10n ** 12n });
    for (const [more, isFound] of [
      [999_999n, false],
      [1n, true],
    ]) {
      await token.change('mint', swap.contract.funder, more);
      const isAsked = (await swap.requiredPayment('funder-sweep')) !== undefined;
      expect([await holds(swap, 'funder'), isAsked]).toEqual([isFound, isFound]);
    }
  });

  test('a token that has stopped answering keeps its keys, and hides no claim', async () => {
    const { token, swap } = await start();
    await net.rpc('anvil_setCode', token.address, '0xfe');
    expect(await swap.deposit()).toMatchObject({ amount: 0n, frozen: true });
    await claim(swap);
    await net.rpc('anvil_setBalance', swap.contract.claimer, numberToHex(0));
    expect(await holds(swap, 'claimer')).toBe(true);
    await expect(sweep(swap, swap.claimer, payee)).rejects.toMatchObject({ code: 'chain-failed' });
  });
});

describe.each([
  ['a coin', async () => ({ amount: parseEther('1') })],
  ['a token', async () => ({ amount, token: await deployToken(net, 'Plain') })],
])('the advance on %s', (_, termsOf) => {
  async function start() {
    const terms = await termsOf();
    const plan = { amount: terms.amount, token: terms.token?.address, hasAdvance: true };
    const advance = (await chain.costs(plan)).claimer.deposit;
    const swap = await funded(net, { ...terms, advance });
    expect(await net.balance(swap.contract.claimer)).toBe(0n);
    return { ...terms, advance, swap, to: await net.newAddress() };
  }

  test('pays for the claim and the payout of someone with no coin', async () => {
    const { swap, advance, amount, token, to } = await start();
    await swap.send(swap.advance);
    expect((await swap.deposit()).advanceDepth).toBe(0);
    await net.mine();
    expect(await swap.deposit()).toMatchObject({ amount, advanceDepth: 1 });
    expect(await net.balance(swap.contract.claimer)).toBe(advance);
    expect([await swap.prepare(swap.advance), await swap.requiredPayment('claim')]).toEqual([
      undefined,
      undefined,
    ]);
    await claim(swap);
    await sweep(swap, swap.claimer, to);
    if (token) expect(await token.balance(to)).toBe(amount);
    else expect(await net.balance(to)).toBeGreaterThan(amount - advance / 2n);
  });

  test('is released once, and by the funder alone', async () => {
    const { swap } = await start();
    const { funder, claimer } = swap.contract;
    await expect(callAs(claimer, swap, 'payAdvance')).rejects.toThrow('not the funder');
    await swap.send(swap.advance);
    await net.mine();
    await expect(callAs(funder, swap, 'payAdvance')).rejects.toThrow('paid');
  });

  test('comes back with the refund if it was never released', async () => {
    const { swap } = await start();
    const before = await net.balance(swap.contract.funder);
    await net.advanceTo(swap.escrow.locktime);
    await swap.send(swap.refund);
    await net.mine();
    expect(await net.balance(swap.contract.address)).toBe(0n);
    expect(await net.balance(swap.contract.funder)).toBeGreaterThan(
      before + swap.contract.value / 2n,
    );
  });

  test('leaves the claimer to add what it lacks after a rise in fees', async () => {
    const { swap } = await start();
    await net.spikeFees(50);
    await net.mine();
    expect(await swap.requiredPayment('claim')).toMatchObject({
      purpose: 'gas',
      address: swap.contract.claimer,
    });
  });

  test('cannot be left out of the lock', async () => {
    const terms = await termsOf();
    // With no tokens to take, so that only the coins can be at fault.
    const { contract } = await agree(net, {
      ...terms,
      ...(terms.token && { amount: 0n }),
      advance: 1000n,
    });
    const [from] = await net.rpc('eth_accounts');
    const lock = (value) =>
      net.rpc('eth_call', { from, ...contract.lock(), value: numberToHex(value) }, 'latest');
    await expect(lock(contract.value - 1n)).rejects.toThrow('revert');
    await expect(lock(contract.value)).resolves.toBe('0x');
  });

  test('costs its funder one cheap transaction, whatever code the claimer has', async () => {
    const { swap } = await start();
    const prepared = await swap.prepare(swap.advance);
    // An endless loop, from after the estimate on.
    await net.rpc('anvil_setCode', swap.contract.claimer, '0x5b600056');
    await chain.broadcast(prepared);
    await net.mine();
    expect(await net.rpc('eth_getTransactionReceipt', prepared.id)).toMatchObject({
      status: '0x1',
    });
    expect(await swap.prepare(swap.advance, prepared)).toBeUndefined();
    expect(await net.balance(swap.contract.address)).toBe(swap.contract.value);
    expect(await swap.requiredPayment('claim')).toMatchObject({ purpose: 'gas' });
  });
});

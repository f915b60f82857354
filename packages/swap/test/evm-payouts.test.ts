// Payees that refuse coins, and coins that are left in the accounts of a swap.

import { concat, parseEther } from 'viem';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';

import { adapted, agree, AMOUNT, funded } from './support/evm-escrow.js';
import { failure, withQuirk } from './support/evm-quirks.js';
import { startEvm } from './support/evm.js';

const REVERTS = '0x60006000fd';
/** Reverts only if it is paid, as a fallback function that is not payable does. */
const TAKES_NO_VALUE = '0x3415600a5760006000fd5b';
const STORES_VALUE = '0x34600055';

let net;
beforeAll(async () => void (net = await startEvm()));
afterEach(() => net.reset());
afterAll(() => net?.close());

async function withCode(code) {
  const address = await net.newAddress();
  await net.rpc('anvil_setCode', address, code);
  return address;
}

describe.each([true, false])('with state overrides %s, a payee', (hasOverrides) => {
  const check = (address) => {
    withQuirk(({ params }) =>
      !hasOverrides && params.length > 2 ? failure('too many arguments', -32602) : undefined,
    );
    return net.chain.checkPayee(address);
  };
  const refusal = (text) => ({ code: 'invalid-argument', message: expect.stringContaining(text) });
  beforeAll(() => net.rpc('anvil_setBalance', `0x${'0'.repeat(40)}`, hasOverrides ? '0x0' : '0x9'));

  test.each(['0x', STORES_VALUE])('with the code %s is taken', async (code) => {
    await expect(check(await withCode(code))).resolves.toBeUndefined();
  });

  test.each([REVERTS, TAKES_NO_VALUE, '0xfe'])('with the code %s is refused', async (code) => {
    await expect(check(await withCode(code))).rejects.toMatchObject(refusal('a contract that'));
  });

  test('that has delegated to such code is refused', async () => {
    const address = await withCode(concat(['0xef0100', await withCode(REVERTS)]));
    await expect(check(address)).rejects.toMatchObject(refusal('EIP-7702'));
  });
});

test("a node's failure is not blamed on the payee", async () => {
  const address = await withCode(STORES_VALUE);
  withQuirk(({ method }) => (method === 'eth_call' ? failure('rate limit', -32005) : undefined));
  await expect(net.chain.checkPayee(address)).rejects.toMatchObject({ code: 'chain-failed' });
});

describe('the keys of a swap that has ended', () => {
  const holds = async ({ chain, escrow }, holder = 'claimer', except = undefined) =>
    (await chain.holdsCoins([{ escrow, holder, except }]))[0];

  async function paid(value, code = '0x') {
    const swap = await agree(net);
    await net.pay(swap.contract.claimer, value);
    await net.mine();
    const sweep = { kind: 'sweep', key: swap.claimer.secretKey, to: await withCode(code) };
    return { swap, sweep };
  }

  test('hold a payment from when it is pending until it is swept, to the last wei', async () => {
    const { swap, sweep } = await paid(0n);
    expect(await holds(swap)).toBe(false);
    await net.pay(swap.contract.claimer, parseEther('0.01'));
    expect([await holds(swap), await holds(swap, 'funder')]).toEqual([true, false]);
    await net.mine();
    await swap.send(sweep);
    expect(await holds(swap)).toBe(true);
    await net.mine();
    expect([await holds(swap), await net.balance(swap.contract.claimer)]).toEqual([false, 0n]);
  });

  test("hold an unspent escrow, unless it is the other party's", async () => {
    const swap = await funded(net);
    const { address, funder } = swap.contract;
    await net.rpc('anvil_setBalance', funder, '0x0');
    expect([await holds(swap, 'funder'), await holds(swap, 'funder', address)]).toEqual([
      true,
      false,
    ]);
    await swap.send((await adapted(swap)).claim);
    await net.mine();
    expect(await holds(swap, 'funder')).toBe(false);
  });

  test.each(['0.000001', '0.0001', '0.0002', '0.001'])(
    'hold %s coins just if a sweep would move them',
    async (coins) => {
      const { swap, sweep } = await paid(parseEther(coins));
      expect(await holds(swap)).toBe((await swap.prepare(sweep)) !== undefined);
    },
  );

  test('hold nothing once the payee proves too dear for what is left', async () => {
    const { swap, sweep } = await paid(parseEther('0.0002'), STORES_VALUE);
    expect(await holds(swap)).toBe(true);
    expect(await swap.prepare(sweep)).toBeUndefined();
    expect(await holds(swap)).toBe(false);
  });

  test('hold a small sum through a fee spike', async () => {
    const { swap, sweep } = await paid(AMOUNT / 1000n);
    await net.spikeFees(1000);
    await net.mine();
    expect(await holds(swap)).toBe(true);
    expect(await swap.prepare(sweep)).toBeDefined();
  });

  test('say why a payee that has begun to refuse is not paid', async () => {
    const { swap, sweep } = await paid(AMOUNT, REVERTS);
    await expect(swap.prepare(sweep)).rejects.toThrow(
      `${sweep.to} is a contract that refuses coins. They stay in the swap's account ${swap.contract.claimer}`,
    );
  });

  test('are looked at many at a time, even on a node with no pending state', async () => {
    const [empty, { swap }] = [await agree(net), await paid(AMOUNT)];
    const swaps = [...Array(2 * net.chain.queriesPerRequest - 1).fill(empty), swap];
    const asked = withQuirk(({ params }) => (params[1] === 'pending' ? failure('no') : undefined));
    const queries = swaps.map(({ escrow }) => ({ escrow, holder: 'claimer' }));
    expect(await net.chain.holdsCoins(queries)).toEqual(swaps.map((each) => each === swap));
    expect(asked).toHaveLength(4);
  });
});

// The user's own wallet over EIP-1193, as a node and as the payer.

import { parseEther } from 'viem';
import { describe, expect, test, vi } from 'vitest';

import { chainOf } from '../src/cli/chains.js';
import { evm, fundWith } from '../src/evm.js';
import { startEvm } from './support/evm.js';
import { deployToken } from './support/tokens.js';
import { PATIENT, useWorld } from './support/world.js';

const IDS = [31337, 1337];

describe('a wallet', PATIENT, () => {
  const world = useWorld(...IDS.map((chainId) => () => startEvm({ chainId })));

  /** As an extension behaves: one network at a time, one prompt at a time, and errors as plain objects. */
  function extension(network = 0, account = 1) {
    const wallet = {
      network,
      prompts: [],
      dismisses: false,
      isOpen: false,
      async request({ method, params = [] }) {
        const node = world.nodes[wallet.network];
        if (method === 'eth_requestAccounts') return [(await node.rpc('eth_accounts'))[account]];
        if (method === 'eth_sendTransaction' || method.startsWith('wallet_')) await prompt(method);
        if (method === 'wallet_switchEthereumChain')
          return void (wallet.network = IDS.indexOf(Number(params[0].chainId)));
        if (method === 'eth_sendTransaction') world.wantBlocks(node.chain.id);
        return node.rpc(method, ...params).catch(({ code, details }) =>
          Promise.reject({
            code: -32603,
            message: 'Internal JSON-RPC error.',
            data: { code, message: details },
          }),
        );
      },
    };
    async function prompt(method) {
      if (wallet.isOpen) await Promise.reject({ code: -32002, message: 'Already pending.' });
      wallet.isOpen = true;
      wallet.prompts.push(method);
      await new Promise((resolve) => setTimeout(resolve, 20));
      wallet.isOpen = false;
      if (wallet.dismisses) await Promise.reject({ code: 4001, message: 'User rejected.' });
    }
    return wallet;
  }

  test('is the node and the payer of a swap, after a dismissed prompt too', () =>
    world.run(async (scenario) => {
      const [red, blue] = world.nodes;
      const [token, provider] = [await deployToken(red, 'Dollar'), extension()];
      const [own] = await provider.request({ method: 'eth_requestAccounts' });
      await token.change('mint', own, 30_000_000n);
      const alice = await scenario.party({
        chains: [evm({ chainId: 31337, provider }), blue.chain],
      });
      const bob = await scenario.party();
      await alice.close();
      await alice.open({ fund: fundWith(provider) });
      provider.dismisses = true;
      const give = { chain: red.chain.id, token: token.address, amount: 25_000_000n };
      const legs = [{ give, take: { chain: blue.chain.id, amount: parseEther('1') } }];
      const swap = await alice.swaps.offer({ ...scenario.terms(alice), legs });
      await bob.swaps.accept(swap.offers[0], { addresses: bob.addresses, tokens: [give] });
      await swap.until(({ next }) => next.payments[0]?.state === 'dismissed');
      provider.dismisses = false;
      await swap.retryPayments();
      await Promise.all([swap.finished(), bob.swap.finished()]);
      expect([alice.stages, provider.prompts.length]).toEqual([['swapped'], 6]);
      const holders = [own, bob.addresses[red.chain.id]];
      expect(await Promise.all(holders.map(token.balance))).toEqual([5_000_000n, 25_000_000n]);
    }));

  test('is switched to the chain of each payment, one prompt at a time', async () => {
    const [provider, otherwise] = [extension(0, 2), vi.fn(() => 'paid')];
    const address = await world.nodes[0].newAddress();
    const pay = (chain, amount, by?) =>
      fundWith(provider, otherwise)({ purpose: 'escrow', chain, address, amount, by });
    const fund = fundWith(provider);
    await Promise.all(
      [1337, 31337].map((id) => fund({ chain: `eip155:${id}`, address, amount: BigInt(id) })),
    );
    await Promise.all(world.nodes.map((node) => node.mine()));
    expect(await Promise.all(world.nodes.map((node) => node.balance(address)))).toEqual([
      31337n,
      1337n,
    ]);
    await expect(pay('eip155:31337', 1n, new Date(Date.now() - 1))).rejects.toThrow('too late');
    const lateGas = { purpose: 'gas', chain: 'eip155:31337', address, amount: 1n, by: new Date(0) };
    expect(await fund(lateGas)).toMatch(/^0x/);
    expect([await pay('bitcoin:signet', 1n), await fund({ chain: 'bitcoin:signet' })]).toEqual([
      'paid',
      false,
    ]);
  });

  test('that stays on another chain pays nothing', async () => {
    const provider = extension(1);
    const stubborn = {
      request: (asked) => (asked.method.startsWith('wallet_') ? null : provider.request(asked)),
    };
    await expect(fundWith(stubborn)({ chain: 'eip155:31337', amount: 1n })).rejects.toThrow(
      'did not switch',
    );
    expect(provider.prompts).toEqual([]);
  });

  test('is not believed once it has changed its network, even within a question', async () => {
    const wallet = extension();
    const request = (asked) => {
      if (asked.method === 'eth_getBlockByNumber' && wallet.dismisses) wallet.network = 1;
      return wallet.request(asked);
    };
    const chain = evm({ chainId: 31337, provider: { request } });
    await chain.tip();
    wallet.dismisses = true;
    for (let k = 0; k < 2; k++) await expect(chain.tip()).rejects.toThrow('is on chain 1337');
  });

  test("passes a node's refusals on", async () => {
    const [red] = world.nodes;
    const payee = await red.newAddress();
    await red.rpc('anvil_setCode', payee, '0x60006000fd');
    const chain = evm({ chainId: 31337, provider: extension() });
    await expect(chain.checkPayee(payee)).rejects.toThrow('refuses coins');
  });

  test('leaves the watcher to be given a node', async () => {
    const { source, id } = evm({ chainId: 31337, provider: extension() });
    await expect(chainOf(source, new Map())).rejects.toThrow('--chain');
    const chain = await chainOf(source, new Map([[id, world.nodes[0].url]]));
    expect((await chain.tip()).ticks).toBeGreaterThan(0);
    expect(() => evm({ chainId: 1, provider: undefined })).toThrow('url');
    expect(() => evm({ chainId: 1, provider: {} })).toThrow('EIP-1193');
    expect(() => evm({ chainId: 1, provider: extension(), url: 'http://a' })).toThrow('not both');
  });
});

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { chainFrom } from '../src/chains/evm/source.js';
import { Swaps, type Chain } from '../src/index.js';
import { driverChecks, TestNetwork, type DriverHarness } from '../src/testing.js';
import { testDriver } from './support/conformance.js';
import { startEvm } from './support/evm.js';
import { deployProxied } from './support/tokens.js';
import { plainWallet } from './support/wallet.js';

function harnessOf(change = (_) => ({}), options = {}): DriverHarness {
  const network = new TestNetwork();
  const chain = network.addChain({ symbol: 'RED', autoMine: false, advances: true, ...options });
  const { token } = chain.addToken({ symbol: 'USD', decimals: 6 });
  const { newAddress, pay, balance, mine } = chain;
  const driver = { ...chain, ...change(chain) };
  return {
    ...{ connect: () => driver, newAddress, pay, balance, mine, token },
    async advanceTo(ticks) {
      await network.advance(new Date(1000 * ticks));
      chain.mine();
    },
    reorganise: (depth) => chain.reorganise(depth, { keepTransactions: false }),
    setPaused: (paused) => chain.setPaused(token, paused),
  };
}

describe('the test chain', () => testDriver(() => harnessOf()));

describe('anvil', () => {
  let net, dollar;
  beforeAll(async () => void (dollar = await deployProxied((net = await startEvm()))));
  afterAll(() => net?.close());
  testDriver(() => ({
    ...net,
    token: dollar.address,
    pay: (address, amount, token) => (token ? dollar : net).pay(address, amount),
    balance: (address, token) => (token ? dollar : net).balance(address),
    reorganise: net.reorg,
    setPaused: (paused) => dollar.change('setPaused', paused),
    fromSource: chainFrom,
  }));
});

/** Changes each deposit that a driver shows. */
const showing = (change) => (chain: Chain) => ({
  deposits: async (escrow) => ({
    found: (await chain.deposits(escrow)).found.flatMap((each) => change(each, escrow) ?? []),
  }),
});
const preparing = (change) => (chain: Chain) => ({
  prepare: async (...args) => change(await chain.prepare(...args), args[1], chain),
});
const spending = (change) =>
  showing((each) => ({ ...each, spend: each.spend && { ...each.spend, ...change(each.spend) } }));

/** A chain that takes every claim or refund for a valid one. */
const lax = (kind) => (chain: Chain) => {
  let spend;
  return {
    ...showing((each) => ({ ...each, spend }))(chain),
    broadcast: async () => void (spend = { kind, depth: 1 }),
  };
};

test.each([
  ['lacks a member', 'every member', /lacks holdsCoins/, () => ({ holdsCoins: undefined })],
  [
    'has a bigint in its source',
    'every member',
    /source must be plain JSON/,
    () => ({ source: { kind: 'x', id: 1n } }),
  ],
  [
    'takes any address',
    'takes an address',
    /must refuse "".*no error/,
    () => ({ checkAddress: (text) => text }),
  ],
  [
    'has a tip that stands',
    'its tip',
    /must have reached/,
    (chain) => {
      const first = chain.tip();
      return { tip: () => first };
    },
  ],
  ['has no minimum', 'it quotes', /minimum\(\) must be/, () => ({ minimum: async () => 0n })],
  [
    'has one digest for all',
    'a digest',
    /must differ/,
    () => ({ digest: () => new Uint8Array(32) }),
  ],
  [
    'counts depth from 0',
    'lasting id',
    /depth 1. Expected 1. Got 0/,
    showing((each) => ({ ...each, depth: each.depth - 1 })),
  ],
  [
    'confirms the mempool',
    'not mined',
    /must have depth 0/,
    showing((each) => ({ ...each, depth: each.depth || 1 })),
  ],
  [
    'shows the agreed amount',
    'too small',
    /amount that was paid/,
    showing((each, { amount }) => ({ ...each, amount })),
  ],
  [
    'ignores the time lock',
    'own terms',
    /another locktime/,
    (chain) => {
      let first;
      return {
        deposits: (escrow) => chain.deposits({ ...escrow, locktime: (first ??= escrow.locktime) }),
      };
    },
  ],
  [
    'remembers a depth',
    'undoes a deposit',
    /block is gone/,
    (chain) => {
      let found = [];
      return {
        deposits: async (escrow) => ({
          found: (found = found.length ? found : (await chain.deposits(escrow)).found),
        }),
      };
    },
  ],
  [
    'forgets a spent deposit',
    'shows its witness',
    /spent or not/,
    showing((each) => (each.spend ? undefined : each)),
  ],
  [
    'hides the signature',
    'shows its witness',
    /witness is extracted/,
    spending(() => ({ signature: undefined })),
  ],
  [
    'shows another signature',
    'shows its witness',
    /witness is extracted/,
    spending(() => ({ signature: new Uint8Array(64).fill(1) })),
  ],
  ['takes any signature', "funder's signature", /claimer's signature must fail/, lax('claim')],
  ['refunds early', 'refund waits', /before the time lock/, lax('refund')],
  [
    'puts a bigint in a transaction',
    'refund waits',
    /plain JSON/,
    preparing((sent) => sent && { ...sent, fee: 1n }),
  ],
  [
    'sends as it prepares',
    'sends nothing',
    /must not broadcast/,
    preparing(async (sent, _, chain) => (await chain.broadcast(sent), sent)),
  ],
  [
    'never sweeps',
    'claim of a coin',
    /holdsCoins\(\) must be false/,
    preparing((sent, { kind }) => (kind === 'sweep' ? undefined : sent)),
  ],
  [
    'holds nothing',
    'holdsCoins',
    /Expected \[false,true,false\]/,
    () => ({ holdsCoins: async (all) => all.map(() => false) }),
  ],
  ['hides a pause', 'paused', /must be frozen/, showing((each) => ({ ...each, frozen: false }))],
  [
    'hides an advance',
    'claim of a token',
    /must have depth 1/,
    showing((each) => ({ ...each, advanceDepth: undefined })),
  ],
  [
    'throws a plain error',
    'not there',
    /code invalid-argument. Got "Error: no"/,
    () => ({ readToken: () => Promise.reject(new Error('no')) }),
  ],
])('a driver fails if it %s', async (_, name, message, change) => {
  const check = driverChecks.find((each) => each.name.includes(name))!;
  await expect(check.run(harnessOf(change))).rejects.toThrow(message);
});

test('a harness that lacks members is told which', async () => {
  const rest = { ...harnessOf(), mine: undefined, pay: undefined };
  await expect(driverChecks[0].run(rest as DriverHarness)).rejects.toThrow('lacks pay, mine.');
});

test('Swaps.open names the members that a chain lacks or has wrong', async () => {
  const chain = await harnessOf().connect();
  const chains = [{ ...chain, tip: undefined, prepare: undefined, confirmations: 0 } as Chain];
  await expect(Swaps.open({ wallet: plainWallet(), chains })).rejects.toMatchObject({
    code: 'invalid-argument',
    message:
      'chains[0] does not implement Chain. It lacks tip, prepare. Its confirmations must be a whole number from 1.',
  });
});

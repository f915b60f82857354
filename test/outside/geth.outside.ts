// Swaps on geth, before the Amsterdam fork, after it and across it.

import { bytesToHex, concat, parseTransaction } from 'viem';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { adapted, agree, funded } from '../../packages/swap/test/support/evm-escrow.js';
import { withQuirk } from '../../packages/swap/test/support/evm-quirks.js';
import { startGeth } from '../../packages/swap/test/support/geth.js';
import { withholding } from '../../packages/swap/test/support/party.js';
import {
  bothFunded,
  eventually,
  PATIENT,
  useWorld,
} from '../../packages/swap/test/support/world.js';

const HOUR = 3600;
const ERAS = [
  ['before the fork', Infinity],
  ['after the fork', 0],
] as const;

/** Both chains are geth, so each role funds on one and claims on the other. */
function useGeths(options: object) {
  return useWorld(
    () => startGeth({ chainId: 1337, ...options }),
    () => startGeth({ chainId: 31337, ...options }),
  );
}

/** Gives the transactions that were mined and failed. None may rest on a guess. */
async function failuresOf(world, ...parties) {
  const sent = parties.flatMap((party) => party.sent);
  expect(sent.filter(({ warning }) => warning)).toEqual([]);
  const failures = [];
  for (const { id, raw } of new Map(sent.map((each) => [each.id, each])).values()) {
    const transaction = parseTransaction(raw);
    const { rpc } = world.nodes.find(({ chain }) => chain.id === `eip155:${transaction.chainId}`);
    if ((await rpc('eth_getTransactionReceipt', id))?.status === '0x0') failures.push(transaction);
  }
  return failures;
}

describe.each(ERAS)('%s', PATIENT, (_, forkIn) => {
  const world = useGeths({ forkIn });

  test('a swap settles', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      await scenario.expectSwapped(alice, bob);
      expect(await failuresOf(world, alice, bob)).toEqual([]);
    }));

  test('both are refunded when the counterparty withholds its pre-signature', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start({}, withholding);
      await Promise.all([alice, bob].map(({ swap }) => swap.until(bothFunded)));
      await scenario.expectRefunded(alice, bob);
      expect(await failuresOf(world, alice, bob)).toEqual([]);
    }));
});

describe.each(['prepare', 'broadcast'] as const)(
  'with the fork at the %s of each claim',
  PATIENT,
  (step) => {
    const world = useGeths({ forkIn: HOUR });
    const override = (chain) => {
      const node = world.nodes.find((each) => each.chain.id === chain.id);
      return {
        async prepare(escrow, intent, terms) {
          if (intent.kind === 'claim' && step === 'prepare') await node.fork();
          const transaction = await chain.prepare(escrow, intent, terms);
          if (intent.kind === 'claim' && step === 'broadcast') await node.fork();
          return transaction;
        },
      };
    };

    test('a swap that was funded before it settles', () =>
      world.run(async (scenario) => {
        const [alice, bob] = await scenario.start({ override }, { override });
        await scenario.expectSwapped(alice, bob);
        // A sweep has no gas to spare, so one in the fork's first block fails and is made again.
        expect((await failuresOf(world, alice, bob)).filter(({ data }) => data)).toEqual([]);
      }));
  },
);

describe('with the fork at the broadcast of a lock', PATIENT, () => {
  const world = useGeths({ forkIn: HOUR });

  test('the payment comes back', () =>
    world.run(async (scenario) => {
      const override = (chain) => ({
        async broadcast(transaction) {
          await world.nodes[0].fork();
          await chain.broadcast(transaction);
        },
      });
      const [alice, bob] = await scenario.start({ override });
      await eventually(async () => (await failuresOf(world, alice)).length > 0);
      await scenario.lockOpens(bob);
      await scenario.lockOpens(alice);
      await scenario.expectEnd(alice, 'cancelled', [1, 0]);
    }));
});

describe('with the depth of a main network', PATIENT, () => {
  const world = useGeths({ forkIn: 0, confirmations: 64 });

  test('a deposit is final only once its block is finalized', async () => {
    const [node] = world.nodes;
    const swap = await funded(node);
    await node.mine(79);
    expect((await swap.deposit()).depth).toBe(63);
    await node.mine();
    expect((await swap.deposit()).depth).toBe(81);
  });

  test('a swap settles', () =>
    world.run(async (scenario) => {
      const [alice, bob] = await scenario.start();
      await scenario.expectSwapped(alice, bob);
    }));
});

test('a claim that was stored before the fork is replaced, with no signature shown', async () => {
  const node = await startGeth({ forkIn: HOUR });
  onTestFinished(node.close);
  const swap = await funded(node);
  const { claim, expectWitnessIn } = await adapted(swap);
  const asked = withQuirk(() => undefined);
  const stored = await swap.prepareFirst(claim);
  await node.fork();
  const fresh = await swap.prepareFirst(claim, stored);
  expect(JSON.stringify(asked)).not.toContain(bytesToHex(claim.signature).slice(-64));
  expect(parseTransaction(fresh.raw).gas).toBeGreaterThan(parseTransaction(stored.raw).gas!);
  await swap.chain.broadcast(fresh);
  await node.mine();
  await expectWitnessIn((await swap.deposit()).spend);
});

describe.each(ERAS)('%s, the driver', (_, forkIn) => {
  const [REFUSING, DELEGATED, KEEPING] = ['a', 'b', 'c'].map((digit) => `0x${digit.repeat(40)}`);
  let node;
  beforeAll(async () => {
    const accounts = {
      [REFUSING]: { balance: '0x0', code: '0x60006000fd' },
      [DELEGATED]: { balance: '0x0', code: concat(['0xef0100', REFUSING]) },
      [KEEPING]: { balance: '0x0', code: '0x34600055' },
    };
    node = await startGeth({ forkIn, accounts });
  });
  afterAll(() => node?.close());

  test('knows which payees refuse coins', async () => {
    await expect(node.chain.checkPayee(REFUSING)).rejects.toThrow('a contract that refuses');
    await expect(node.chain.checkPayee(DELEGATED)).rejects.toThrow('EIP-7702');
    await node.chain.checkPayee(KEEPING);
  });

  test('measures a claim at no less than it needs', async () => {
    const swap = await funded(node);
    const { claim } = await adapted(swap);
    const { raw } = await swap.prepareFirst(claim);
    const { to, data, gas } = parseTransaction(raw);
    const needed = await node.rpc('eth_estimateGas', { from: swap.contract.claimer, to, data });
    // Less the headroom and the margin.
    expect(Number(gas) / 3 / 1.2).toBeGreaterThan(Number(needed));
  });

  test('finds a payment among 120 old swaps', async () => {
    const [empty, paid] = [await agree(node), await funded(node)];
    const queries = [...Array(119).fill(empty), paid].map(({ escrow }) => ({
      escrow,
      holder: 'funder',
    }));
    expect(await node.chain.holdsCoins(queries)).toEqual([...Array(119).fill(false), true]);
  });
});

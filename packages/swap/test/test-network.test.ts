import { memoryStore, Wallet } from '@quorate/sdk';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { checkOffer, Swaps, type SwapsOptions } from '../src/index.js';
import { decodeOffer, encodeOffer } from '../src/protocol/offer.js';
import * as client from '../src/relay/client.js';
import { TestNetwork } from '../src/testing.js';
import { SeededRandom } from './support/simulation.js';
import { plainWallet } from './support/wallet.js';

const [COIN, FEE, DAY] = [10n ** 8n, 1000n, 86_400];
const connectRelay = vi.spyOn(client, 'connectRelay').mockImplementation(() => {
  throw new Error('A test network must open no socket.');
});
afterEach(() => {
  vi.useRealTimers();
  expect(connectRelay).not.toHaveBeenCalled();
});

const refused = (message) => ({
  code: 'invalid-argument',
  message: expect.stringMatching(message),
});
const stagesOf = (...swaps) => swaps.flatMap(({ status }) => status.legs.map(({ stage }) => stage));

function setUp(options = {}) {
  const network = new TestNetwork();
  const red = network.addChain({ symbol: 'RED', ...options });
  const blue = network.addChain({ symbol: 'BLUE', advances: true, ...options });
  const usd = blue.addToken({ symbol: 'USD', decimals: 6 });
  const [reds, blues, dollars] = [red.coin, blue.coin, usd].map((each) => ({
    ...each,
    amount: COIN,
  }));
  const twice = (coins) => ({ ...coins, amount: 2n * COIN });

  async function party(holdings = [], more: Partial<SwapsOptions> = {}) {
    const user = await network.addUser(...holdings.map(twice));
    const seen = [];
    const open = async () => {
      const swaps = await Swaps.open({
        ...{ wallet: user.wallet, chains: network.chains, fund: user.fund },
        onChange(status, swap) {
          seen.push(status);
          if (status.next.action === 'save-recovery' && swap.recoveryFile())
            swap.confirmRecoverySaved().catch(() => undefined);
        },
        ...more,
      });
      onTestFinished(() => swaps.close());
      return swaps;
    };
    const swaps = await open();
    const { addresses } = user;
    const offer = (terms) =>
      swaps.offer({ addresses, relay: network.relay, advance: true, ...terms });
    const accept = (text) => swaps.accept(text, { addresses, tokens: [usd], advance: true });
    return { ...user, swaps, open, seen, offer, accept };
  }

  async function start(take = blues, { maker = {}, taker = {}, terms = {} } = {}) {
    const [alice, bob] = [
      await party([reds], maker),
      await party(take.token ? [blues, take] : [take], taker),
    ];
    const offered = await alice.offer({ give: reds, take, ...terms });
    return { alice, bob, offered, accepted: await bob.accept(offered.offers[0]) };
  }
  return { network, red, blue, usd, reds, blues, dollars, party, start };
}

describe('a swap', () => {
  test('ends by itself with no timer, at the quoted fees, and shows each confirmation', async () => {
    vi.useFakeTimers();
    const { network, reds, blues, start } = setUp();
    const began = network.now;
    const { alice, bob, offered, accepted } = await start();
    await Promise.all([offered.finished(), accepted.finished()]);
    expect(stagesOf(offered, accepted)).toEqual(['swapped', 'swapped']);
    const { fees } = await alice.swaps.quote({ give: reds, take: blues }, { advance: true });
    const claim = fees.find(({ kind }) => kind === 'claim').amount;
    expect([reds, blues].map(alice.balance)).toEqual([COIN - FEE, COIN - claim]);
    expect([reds, blues].map(bob.balance)).toEqual([COIN - FEE, COIN - FEE]);
    expect(new Set(alice.seen.map(({ legs }) => legs[0].give.confirmations.have))).toEqual(
      new Set([0, 1, 2]),
    );
    expect(alice.seen.flatMap(({ problems }) => problems)).toEqual([]);
    expect([network.now, offered.status.created]).toEqual([began, began]);
  });

  test('gives a token to someone with no coin on its chain', async () => {
    const { network, blues, dollars, start } = setUp();
    const { alice, bob, offered, accepted } = await start(dollars);
    await network.settle();
    expect(stagesOf(offered, accepted)).toEqual(['swapped', 'swapped']);
    expect([alice, bob].map((user) => user.balance(dollars))).toEqual([COIN, COIN]);
    expect(alice.balance(blues) + bob.balance(blues)).toBe(2n * COIN - 6n * FEE);
  });

  test('without an advance asks the claimer for gas, which it may lack', async () => {
    const { network, blues, dollars, start } = setUp();
    const { alice, offered } = await start(dollars, { terms: { advance: false } });
    await network.settle();
    expect(offered.status.next.payments).toMatchObject([{ purpose: 'gas', state: 'failed' }]);
    expect(offered.status.problems[0].message).toMatch(/lacks 4000 units of the coin/);
    alice.credit(blues);
    await offered.retryPayments();
    expect((await offered.finished()).legs[0].stage).toBe('swapped');
  });

  test('is refunded when the lock opens, and not before', async () => {
    const { network, reds, start } = setUp();
    const { alice, offered, accepted } = await start(undefined, { taker: { fund: () => false } });
    await network.settle();
    const { opens } = offered.status.legs[0].give;
    await network.advance(new Date(opens.getTime() - 1000));
    expect(stagesOf(offered, accepted)).toEqual(['refunding', 'cancelled']);
    await network.advance(1);
    expect(stagesOf(offered)).toEqual(['refunded']);
    expect(alice.balance(reds)).toBe(2n * COIN - 2n * FEE);
  });

  test('signs nothing while its token is paused, and refunds it afterwards', async () => {
    const { network, blue, usd, reds, dollars, start } = setUp();
    const onChange = ({ next, legs }, swap) => {
      if (next.action === 'save-recovery') void (swap.recoveryFile(), swap.confirmRecoverySaved());
      if (legs[0].give.confirmations.have === 1 && !legs[0].reason) blue.setPaused(usd.token, true);
    };
    const { alice, bob, offered, accepted } = await start(dollars, { taker: { onChange } });
    await network.advance(2 * DAY);
    expect(stagesOf(offered, accepted)).toEqual(['refunded', 'refunding']);
    await expect(alice.offer({ give: reds, take: dollars })).rejects.toMatchObject({
      code: 'unsafe-terms',
    });
    blue.setPaused(usd.token, false);
    await network.settle();
    expect([...stagesOf(accepted), bob.balance(usd)]).toEqual(['refunded', 2n * COIN]);
  });

  test('goes on by hand through a reorganisation, a fee spike and a restart', async () => {
    const { network, red, blue, blues, start } = setUp({ autoMine: false });
    const { alice, bob, offered } = await start();
    const give = () => network.settle().then(() => offered.status.legs[0].give);
    expect(await give()).toMatchObject({ state: 'confirming', confirmations: { have: 0 } });
    red.mine();
    expect((await give()).confirmations.have).toBe(1);
    red.reorganise(1);
    expect((await give()).confirmations.have).toBe(0);
    while (stagesOf(offered)[0] !== 'claiming') await (red.mine(), blue.mine(), network.settle());
    await bob.swaps.close();
    const claim = () => offered.status.legs[0].transactions.find(({ kind }) => kind === 'claim').id;
    const first = claim();
    blue.setFee(3n * FEE);
    blue.mine();
    expect(alice.balance(blues)).toBe(0n);
    await network.settle();
    expect(claim()).not.toBe(first);
    for (const chain of network.chains) chain.setAutoMine(true);
    const [resumed] = (await bob.open()).list();
    await network.settle();
    expect(stagesOf(offered, resumed)).toEqual(['swapped', 'swapped']);
  });

  test('reports a relay and a back end that are down, and goes on when they are back', async () => {
    const { network, red, start } = setUp();
    network.setRelayUp(false);
    const { offered, accepted } = await start();
    red.setUp(false);
    await network.settle();
    expect(offered.status.problems.map(({ code }) => code)).toEqual([
      'unreachable',
      'chain-failed',
    ]);
    expect(await checkOffer(offered.offers[0])).toBe('unknown');
    network.setRelayUp(true);
    red.setUp(true);
    await network.settle();
    expect(stagesOf(offered, accepted)).toEqual(['swapped', 'swapped']);
  });

  test('returns a payment that comes after its end', async () => {
    const { network, red, reds, start } = setUp();
    const { alice } = await start();
    await network.settle();
    const [{ address }] = alice.seen.flatMap(({ next }) => next.payments);
    red.pay(address, COIN);
    await network.advance(2 * DAY);
    expect(alice.balance(reds)).toBe(2n * COIN - 2n * FEE);
  });

  test("is restored from a watcher's file, in an ordinary wallet", async () => {
    const { network, reds, party, start } = setUp();
    const { alice, offered } = await start(undefined, { taker: { fund: undefined } });
    await network.settle();
    const { file, key } = offered.watcherFile();
    await alice.swaps.close();
    const wallet = await Wallet.open({ passphrase: 'correct horse', store: memoryStore() });
    const restored = await (await party([], { wallet })).swaps.restore(file, { key });
    await network.advance(2 * DAY);
    expect([...stagesOf(restored), alice.balance(reds)]).toEqual([
      'refunded',
      2n * COIN - 2n * FEE,
    ]);
  });
});

test.each([1, 2, 3, 4, 5])(
  'under the faults of seed %i, both swap or neither does',
  async (seed) => {
    const random = new SeededRandom(seed);
    const { network, red, blue, reds, dollars, start } = setUp({ autoMine: false });
    const { alice, bob, offered, accepted } = await start(dollars);
    for (let step = 0; step < 12; step++) {
      for (const chain of [red, blue]) {
        chain.mine();
        if (random.chance(0.2)) chain.reorganise(1, { keepTransactions: random.chance(0.7) });
        chain.setFee(random.pick([FEE, FEE, 2n * FEE]));
        chain.setUp(random.chance(0.8));
      }
      network.setRelayUp(random.chance(0.8));
      await network.advance(1);
    }
    network.setRelayUp(true);
    for (const chain of [red, blue]) {
      chain.setUp(true);
      chain.setFee(FEE);
      chain.setAutoMine(true);
    }
    await network.advance(2 * DAY);
    const stages = stagesOf(offered, accepted);
    const traded = stages[0] === 'swapped' ? COIN : 0n;
    expect(String(stages)).toMatch(/^(swapped,swapped|((refunded|cancelled),?){2})$/);
    expect([alice, bob].map((user) => user.balance(dollars))).toEqual([traded, 2n * COIN - traded]);
    expect(Number(alice.balance(reds))).toBeCloseTo(Number(2n * COIN - traded), -5);
    expect(Number(bob.balance(reds))).toBeCloseTo(Number(traded), -5);
  },
);

test('an offer is open, withdrawn, taken or expired by the test clock', async () => {
  const { network, reds, blues, party } = setUp();
  const [alice, bob] = [await party([reds]), await party([blues])];
  const swaps = [];
  while (swaps.length < 3) swaps.push(await alice.offer({ give: reds, take: blues }));
  const states = () => Promise.all(swaps.map(({ offers }) => checkOffer(offers[0])));
  await swaps[1].cancel();
  await bob.accept(swaps[2].offers[0]);
  await network.advance(3599);
  expect(await states()).toEqual(['open', 'withdrawn', 'taken']);
  await network.advance(2);
  expect((await states())[0]).toBe('expired');
  expect(stagesOf(...swaps)).toEqual(['cancelled', 'cancelled', 'swapped']);
  await expect(bob.accept(swaps[0].offers[0])).rejects.toMatchObject({ code: 'expired' });
});

test('in one long advance, a batch loses patience with one leg and swaps the other', async () => {
  const { network, reds, blues, party } = setUp();
  const alice = await party([reds, reds]);
  let saves = 0;
  const onChange = ({ next }, swap) => {
    if (next.action === 'save-recovery' && saves++ === 0)
      void (swap.recoveryFile(), swap.confirmRecoverySaved());
  };
  const takers = [await party([blues]), await party([blues], { onChange })];
  const batch = await alice.offer({ legs: Array(2).fill({ give: reds, take: blues }) });
  for (const [k, { accept }] of takers.entries()) await accept(batch.offers[k]);
  await network.advance(2 * DAY);
  expect(batch.status.legs).toMatchObject([
    { stage: 'swapped' },
    { stage: 'refunded', reason: 'The other side held up the batch.' },
  ]);
});

describe('nothing of a test network reaches other chains', () => {
  /** To the engine, a driver with a source of its own is a real one. */
  const real = (chain) => ({ ...chain, source: { kind: 'other' } });

  test('a mix of chains is refused', async () => {
    const { red, blue } = setUp();
    const others = [
      real(blue),
      setUp().blue,
      { ...blue, mainnet: true },
      { ...blue, id: 'eip155:1' },
    ];
    for (const other of others)
      for (const chains of [
        [red, other],
        [other, red],
      ])
        await expect(Swaps.open({ wallet: plainWallet(), chains })).rejects.toMatchObject(
          refused(/^chains mixes test:/),
        );
  });

  test("a test user's wallet is refused", async () => {
    const { network } = setUp();
    const { wallet } = await network.addUser();
    for (const chains of [network.chains.map(real), []])
      await expect(Swaps.open({ wallet, chains })).rejects.toMatchObject(
        refused(/test user's wallet/),
      );
  });

  test('its relay is refused in an offer and in an acceptance, and not asked about them', async () => {
    const { network, reds, blues, party } = setUp();
    const { offers } = await (await party([reds])).offer({ give: reds, take: blues });
    const other = await party([], { wallet: plainWallet(), chains: network.chains.map(real) });
    const refusal = refused(/only with that network's chains/);
    await expect(other.offer({ give: reds, take: blues })).rejects.toMatchObject(refusal);
    await expect(other.accept(offers[0])).rejects.toMatchObject(refusal);
    const chooser = { chain: 'bitcoin:mainnet', amount: COIN };
    expect(await checkOffer(encodeOffer({ ...decodeOffer(offers[0]), chooser }))).toBe('unknown');
  });

  test('it takes no other relay', async () => {
    const [{ reds, blues, party }, other] = [setUp(), setUp()];
    const alice = await party([reds]);
    const { offers } = await (await other.party([reds])).offer({ give: reds, take: blues });
    const refusal = refused(/must be its own network.relay/);
    await expect(
      alice.offer({ give: reds, take: blues, relay: other.network.relay }),
    ).rejects.toMatchObject(refusal);
    await expect(alice.accept(offers[0])).rejects.toMatchObject(refusal);
  });
});

test('a reorganisation that drops a payment drops what spent it, and keeps what was credited', async () => {
  const { network, red, reds } = setUp({ autoMine: false });
  const [user, address] = [await network.addUser(reds), red.newAddress()];
  red.pay(user.addresses[red.id], COIN);
  red.mine();
  user.fund({ ...reds, address });
  red.reorganise(1, { keepTransactions: false });
  red.mine();
  expect([user.balance(reds), red.balance(address)]).toEqual([COIN, 0n]);
});

test('bad input is named', async () => {
  const { network, red, usd, reds } = setUp();
  const user = await network.addUser();
  for (const [work, message] of [
    [() => network.addChain({ symbol: 'red' }), /has test:red already/],
    [() => network.addChain({ symbol: 'a b' }), /symbol must/],
    [() => network.addChain({ symbol: 'X', fee: 1 }), /fee must be a positive bigint/],
    [() => network.addChain({ symbol: 'X', mining: false }), /mining/],
    [() => red.mine(0), /blocks must/],
    [() => red.reorganise(1), /has only 0 blocks/],
    [() => red.setPaused(usd.token, true), /addToken gave on test:red/],
    [() => red.pay('0x00', 1n), /no address of test:red/],
    [() => user.credit({ ...reds, chain: 'red' }), /has no chain red/],
  ])
    expect(work).toThrow(message);
  for (const time of [-1, 0.5, new Date(0), undefined])
    await expect(network.advance(time)).rejects.toMatchObject(refused(/seconds to advance/));
});

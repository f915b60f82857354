import { numberToHex, pad } from 'viem';
import { afterAll, beforeAll, expect, test } from 'vitest';

import { evm } from '../src/evm.js';
import { chainFrom } from '../src/chains/evm/source.js';
import { HEIGHT } from '../src/generated/escrow.js';
import { checkTiming, expectTiming } from '../src/protocol/timing.js';
import { adapted, agree, AMOUNT, funded } from './support/evm-escrow.js';
import { failure, withQuirk } from './support/evm-quirks.js';
import { startEvm } from './support/evm.js';

const chainId = 424242;
const HOUR = 3600;

let net, swap, fundedIn, spentIn, sweep, swept;
const height = async () => Number(await net.rpc('eth_blockNumber'));
const connect = () => evm({ chainId, url: net.url });
const isTag = ({ params }) => params[0] === 'finalized';

/** An escrow is funded, claimed and swept, and then come more than 64 quick blocks. */
beforeAll(async () => {
  net = await startEvm({ chainId });
  swap = await funded(net);
  fundedIn = await height();
  await swap.send((await adapted(swap)).claim);
  await net.mine();
  spentIn = await height();
  sweep = { kind: 'sweep', key: swap.claimer.secretKey, to: await net.newAddress() };
  swept = await swap.send(sweep);
  await net.rpc('anvil_mine', '0x46');
});
afterAll(() => net?.close());

async function finalsBy(chain) {
  const [{ depth, spend }] = (await chain.deposits(swap.escrow)).found;
  return [depth, spend.depth].map((each) => each >= chain.confirmations);
}

const sweepBy = async (chain, previous, { escrow } = swap, intent = sweep) =>
  chain.prepare(escrow, intent, { tip: await chain.tip(), secondsLeft: Infinity, previous });

/** A node that keeps no old state, and whose finalized block is the one that `number` gives. */
function finalize(number: () => number) {
  withQuirk(async (question) => {
    if (isTag(question))
      return { result: await net.rpc('eth_getBlockByNumber', numberToHex(number()), false) };
    if (question.method !== 'eth_feeHistory' && /^0x/.test(String(question.params[1])))
      return failure('missing trie node');
  });
}

test.each([
  ['a new client', connect],
  [
    'the source in a released recovery file',
    () => {
      const options = { symbol: 'ETH', confirmations: 64, blockTime: 12, maxTipAge: 300 };
      return chainFrom({ kind: 'evm', chainId, url: net.url, ...options });
    },
  ],
])('for %s, only a finalized block is final', async (_, make) => {
  const chain = make();
  let finalized = fundedIn - 1;
  finalize(() => finalized);
  expect(await finalsBy(chain)).toEqual([false, false]);
  finalized = fundedIn;
  expect(await finalsBy(chain)).toEqual([true, false]);
  finalized = spentIn;
  expect(await finalsBy(chain)).toEqual([true, true]);
  expect(await sweepBy(chain, swept)).toEqual(swept);
  finalized++;
  expect(await sweepBy(chain, swept)).toBeUndefined();
});

test('a lower depth that was asked for counts alone', async () => {
  finalize(() => 0);
  expect(await finalsBy(net.chain)).toEqual([true, true]);
});

test("a rollup whose contracts see its parent's blocks is judged by those", async () => {
  // The chain's own numbers are far ahead of what its contracts see.
  const AHEAD = 1_000_000;
  let parent = fundedIn;
  withQuirk(async (question, ask) => {
    if (question.method !== 'eth_getBlockByNumber') return;
    const block = await ask();
    const l1BlockNumber = isTag(question) ? numberToHex(parent) : block.number;
    return {
      result: { ...block, number: numberToHex(AHEAD + Number(block.number)), l1BlockNumber },
    };
  });
  const chain = connect();
  expect(await finalsBy(chain)).toEqual([false, false]);
  parent++;
  expect(await finalsBy(chain)).toEqual([true, false]);
});

test('such a rollup is refused if it has no finalized block', async () => {
  withQuirk((question) => {
    if (isTag(question)) return { result: null };
    if (question.params[0]?.data === HEIGHT.bytecode) return { result: pad('0xffffff') };
  });
  await expect(connect().minimum()).rejects.toThrow("count another chain's blocks");
});

test('the margin must allow for finality, except on development and test chains', () => {
  const timing = expectTiming({ margin: 1800 });
  const of = (id) => evm({ chainId: id, url: net.url, blockTime: 0.25 });
  expect(() => checkTiming(timing, of(1), of(1337))).toThrow('at least 2400 s');
  expect(() => checkTiming(timing, of(chainId), of(1337))).toThrow('at least 7200 s');
  checkTiming(timing, of(11155111), of(1337));
  checkTiming(expectTiming(), of(chainId), of(1));
});

// The tests from here on add blocks.

test('a sweep with no receipt is final with the block in which it was first missed', async () => {
  const other = await agree(net);
  const intent = { kind: 'sweep', key: other.claimer.secretKey, to: await net.newAddress() };
  await net.pay(other.contract.claimer, AMOUNT);
  await net.mine();
  const replaced = { ...(await other.send(intent)), id: pad('0x01') };
  await net.mine();
  let finalized = (await height()) - 1;
  finalize(() => finalized);
  const chain = connect();
  const noted = await sweepBy(chain, replaced, other, intent);
  await net.rpc('anvil_mine', '0x40');
  expect(await sweepBy(chain, noted, other, intent)).toEqual(noted);
  finalized++;
  const undone = { ...noted, usedByHash: pad('0x02') };
  expect(await sweepBy(chain, undone, other, intent)).toBeDefined();
  expect(await sweepBy(chain, noted, other, intent)).toBeUndefined();
});

test('without the tag a block is final after an hour, but not if the node merely fails', async () => {
  let reply = failure('invalid argument 0: hex string without 0x prefix', -32602);
  withQuirk((question) => (isTag(question) ? reply : undefined));
  expect(await finalsBy(connect())).toEqual([false, false]);
  await net.advanceTo((await net.chain.tip()).ticks + HOUR);
  expect(await finalsBy(connect())).toEqual([true, true]);
  reply = failure('rate limit', -32005);
  expect(await finalsBy(connect())).toEqual([false, false]);
});

test('a chain whose finality is hours behind is refused, unless its depth allows for that', async () => {
  finalize(() => 0);
  await net.advanceTo((await net.chain.tip()).ticks + 3 * HOUR);
  await expect(connect().minimum()).rejects.toMatchObject({ code: 'unsafe-terms' });
  await evm({ chainId, url: net.url, confirmations: 1200 }).minimum();
});

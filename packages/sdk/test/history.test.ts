// Where a connection starts to follow a chain that others have followed before it.

import { expect, test, vi } from 'vitest';

import { History, historyOf } from '../src/committee/history.js';
import { followChain } from '../src/protocol/chain.js';
import { QuorateError } from '../src/runtime/errors.js';

vi.mock('../src/protocol/chain.js', () => ({ followChain: vi.fn() }));

const link = (parent, epoch) => ({
  epoch,
  digest: `${parent?.digest}/${epoch}`,
  parent: parent?.digest,
});
const root = link(undefined, 1);

/** Follows, from the root, an issuer whose chain has these epochs after it. */
async function follow(history, ...numbers) {
  const chain = [root];
  for (const epoch of numbers) chain.push(link(chain.at(-1), epoch));
  const starts: number[] = [];
  vi.mocked(followChain).mockImplementation(async (known) => {
    starts.push(known.at(-1).epoch);
    const at = chain.findLastIndex(({ digest }) => known.some((each) => each.digest === digest));
    if (at < 0) throw new QuorateError('invalid-committee', 'It is another chain.');
    return chain.slice(at + 1);
  });
  expect(await history.follow([root], chain.at(-1), undefined)).toEqual(chain.slice(-2));
  return starts;
}

test('a branch that was given up does not keep a connection from the longer one', async () => {
  const history = new History();
  expect(await follow(history, 2, 3)).toEqual([1]);
  expect(await follow(history, 4, 5)).toEqual([3, 1]);
  expect(await follow(history, 4, 5, 6)).toEqual([5]);
});

test('another epoch of the same number is not taken for the one that is known', async () => {
  const history = new History();
  await follow(history, 2, 3);
  expect(await follow(history, 3)).toEqual([1]);
  expect(await follow(history, 3)).toEqual([]);
});

test('an issuer that is behind is followed only as far as it claims', async () => {
  const history = new History();
  await follow(history, 2, 3);
  expect(await follow(history, 2)).toEqual([1]);
  expect(await follow(history, 2, 3)).toEqual([]);
});

test('only the 16 files that were used last are remembered', () => {
  const [dropped, kept] = [historyOf('dropped'), historyOf('kept')];
  for (let index = 0; index < 15; index++) historyOf(String(index));
  expect(historyOf('kept')).toBe(kept);
  expect(historyOf('dropped')).not.toBe(dropped);
});

import { createHook } from 'node:async_hooks';

import { expect, test } from 'vitest';

import { Batcher } from '../src/store/batcher.js';

test('an item leaves no work behind it, which would pile up under sustained load', async () => {
  const sizes = [];
  const batcher = new Batcher(64, async (items) => (sizes.push(items.length), items));
  const items = Array.from({ length: 6400 }, (_, index) => index);
  const results = items.map((item) => batcher.add(item));
  await results.at(-1);

  let promises = 0;
  const hook = createHook({ promiseResolve: () => promises++ }).enable();
  await new Promise(setImmediate);
  hook.disable();
  expect(promises).toBeLessThan(100);
  expect(await Promise.all(results)).toEqual(items);
  expect(sizes).toEqual(Array(100).fill(64));
  expect(await batcher.add(7)).toBe(7);
});

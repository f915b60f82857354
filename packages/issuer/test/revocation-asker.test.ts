import { afterEach, expect, test, vi } from 'vitest';

import { Asker } from '../src/publishing/asker.js';

afterEach(() => void vi.useRealTimers());

test('orders that keep failing leave time to renew the head', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'performance'] });
  const [asked, channel] = [[], { peer: 2, replica: 1 }];
  const refuse = (binding) => {
    asked.push(binding);
    vi.advanceTimersByTime(4000);
    throw new Error('The peer let it time out.');
  };
  const context = {
    issuer: 1,
    replica: 1,
    threshold: 2,
    links: { isUp: () => true },
    instance: { call: refuse },
    onFailure: () => undefined,
    onEvent: () => undefined,
  };
  const list = { digest: '00' };
  const own = Array.from({ length: 20 }, (_, k) => ({ account: `${k}`, generation: 0, bar: true }));
  const parts = {
    approvals: { own, channelsFor: () => [channel] },
    heads: { newest: { ...list, time: Date.now() / 1000 - 700 } },
    orders: { add: () => undefined },
    lists: { at: async () => list },
  };
  const asker = new Asker(context, parts, { channels: [channel] });
  for (let step = 0; step < 10; step++) await (asker.next(list) ?? vi.advanceTimersByTime(250));
  expect(new Set(asked)).toEqual(new Set(['orderRequest', 'headRequest']));
});

import { EventEmitter } from 'node:events';

import { expect, test, vi } from 'vitest';

import { RefreshScheduler } from '../src/ceremony/refresh-scheduler.js';
import { Topic } from '../src/mesh/channel.js';

/** What a node in epoch 2 does about a call to refresh, while it has this order for a resharing. */
function answerWith(order) {
  const summary = { head: { epoch: 2 }, shares: [], order: { proposal: {}, ...order } };
  const tracker = Object.assign(new EventEmitter(), { summary });
  const [mesh, send, run] = [new EventEmitter(), vi.fn(), vi.fn(async () => undefined)];
  new RefreshScheduler({}, tracker, { run }, { status: { state: 'ok' } }, vi.fn());
  tracker.emit('signer', { mesh });
  mesh.emit('message', { peer: 1, send }, Topic.refresh, Uint8Array.of(0));
  return { declined: send.mock.calls.length, joined: run.mock.calls.length };
}

test.each([
  ['under way is declined', { state: 'running', parentEpoch: 2 }, { declined: 1, joined: 0 }],
  ['all but recorded waits', { state: 'running', parentEpoch: 1 }, { declined: 0, joined: 0 }],
  ['done is joined', { state: 'done', parentEpoch: 1 }, { declined: 0, joined: 1 }],
])('a call that finds a ceremony %s', (_, order, outcome) => {
  expect(answerWith(order)).toEqual(outcome);
});

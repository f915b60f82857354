import { Committee, defineCredential, memoryStore, Wallet } from '@quorate/sdk';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';

import { Metrics } from '../src/cli/monitoring/metrics.js';
import { startMonitor } from '../src/cli/monitoring/monitor.js';
import { ownOffset } from '../src/member/clocks.js';
import { Channel } from '../src/mesh/channel.js';
import { Enrolments } from '../src/signing/enrolments.js';
import { connectPair } from './support/meshes.js';
import { startRelayedCommittee } from './support/relayed.js';
import { startServer, until } from './support/server.js';

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

const HOUR = 3600;

test.each([
  ['no peer', [], undefined],
  ['peers within a minute', [55, -55], undefined],
  ['one wrong peer of two', [0, HOUR], undefined],
  ['peers that do not tell their time', [undefined, undefined], undefined],
  ['two peers that agree against it', [HOUR, HOUR], -HOUR],
  ['two of three', [-HOUR, 0, -HOUR], HOUR],
  ['one wrong peer with many replicas', [0, [HOUR, HOUR, HOUR]], undefined],
])('a node judges its clock by %s', (_, peers, offset) => {
  const channels = peers.flatMap((offsets, peer) =>
    [offsets].flat().map((clockOffset, replica) => ({ peer, replica, clockOffset })),
  );
  expect(ownOffset(channels)).toBe(offset);
});

test('heartbeats tell both ends the time, and an empty one is still a heartbeat', async () => {
  const { first, second } = await connectPair();
  const channels = [await first.channel(2), await second.channel(1)];
  await until(() => channels[1].clockOffset !== undefined);
  for (const { clockOffset } of channels) expect(Math.abs(clockOffset)).toBeLessThan(60);
  channels[0].send(255, new Uint8Array());
  channels[0].send(2, Uint8Array.of(1));
  await until(() => second.received.length === 1);
  expect(second.reasons).toEqual([]);
});

test('an issuer whose clock is an hour behind says so, and so do its peers', async () => {
  // All share one clock here, so each end is told what it would have read.
  let behind = HOUR;
  const { start } = Channel.prototype;
  const channels = [];
  vi.spyOn(Channel.prototype, 'start').mockImplementation(function (events) {
    channels.push(this);
    const ownEnd = () =>
      channels.find((end) => end !== this && `${end.binding}` === `${this.binding}`)?.peer;
    const get = () => behind * (Number(ownEnd() === 3) - Number(this.peer === 3));
    Object.defineProperty(this, 'clockOffset', { get, set: () => {} });
    start.call(this, events);
  });
  const events = [];
  const type = defineCredential({ type: 'card', attributes: { name: 'string' } });
  const net = await startRelayedCommittee({
    credentials: [type],
    policy: { signIn: ({ token }) => ({ account: token }), decide: () => true },
    onEvent: (event) => event.type === 'clock' && events.push(event),
  });
  onTestFinished(net.close);
  const status = (issuer) => net.issuer(issuer).node.status();
  expect(status(3)).toMatchObject({ ready: false, clockOffset: -HOUR });
  expect(status(1)).toMatchObject({ ready: true, clockOffset: undefined });
  expect(status(1).links.map(({ clockOffset }) => clockOffset)).toEqual([undefined, -HOUR]);
  const saw = (event) =>
    until(() =>
      events.some((each) => JSON.stringify(each) === JSON.stringify({ type: 'clock', ...event })),
    );
  await saw({ ok: false, offset: -HOUR });
  await saw({ issuer: 3, replica: 1, ok: false, offset: -HOUR });

  const look = () => ({ status: status(3), summary: { bans: [] } });
  const monitor = await startMonitor(
    { host: '127.0.0.1', port: 0 },
    new Metrics({ dropped: 0 }),
    look,
  );
  onTestFinished(monitor.close);
  const ready = await fetch(`${monitor.url}/ready`);
  expect([ready.status, (await ready.json()).clockOffset]).toEqual([503, -HOUR]);
  const metrics = await (await fetch(`${monitor.url}/metrics`)).text();
  expect(metrics).toContain('quorate_clock_offset_seconds -3600');
  expect(metrics).toContain('quorate_link_clock_offset_seconds{issuer="1",replica="1"} 3600');

  const { answer } = Enrolments.prototype;
  vi.spyOn(Enrolments.prototype, 'answer').mockImplementation(async function (...args) {
    if (this.context.issuer === 3) throw new QuorateError('expired', 'the request has expired.');
    return answer.apply(this, args);
  });
  const committee = await Committee.connect(net.file);
  onTestFinished(() => committee.close());
  const wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
  await expect(
    wallet.request({ committee, type, attributes: { name: 'Ada' }, token: 'ada' }),
  ).rejects.toThrow("Issuer 3 reports: its clock is 3600 seconds behind the other issuers'.");

  behind = 0;
  await saw({ ok: true });
  expect(status(3).ready).toBe(true);
});

test('a wallet hears the time again before it hears that its request has expired', async () => {
  const { handler, dial } = await startServer();
  const wallet = await dial();
  handler.answer = () => Promise.reject(new QuorateError('expired', 'check the clock.'));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + HOUR * 1000 });
  await wallet.ask(1);
  await wallet.ask(2);
  expect(wallet.frames.map(({ type }) => type)).toEqual([
    'greeting',
    'greeting',
    'failure',
    'failure',
  ]);
  expect(wallet.frames[1].time - wallet.frames[0].time).toBeGreaterThanOrEqual(HOUR);
});

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { MAX_PEER_FRAME } from '@quorate/sdk/internal/boundary';
import { decodeCommitteeFile, encodeCommitteeFile } from '@quorate/sdk/internal/protocol';
import { credentials, QuorateError, toHex } from '@quorate/sdk/internal/runtime';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';

import { checkProposal } from '../src/ceremony/proposal.js';
import { runRounds, type RoundsOptions } from '../src/ceremony/rounds.js';
import { Topic } from '../src/mesh/channel.js';
import { Mesh } from '../src/mesh/mesh.js';
import { inlineThread } from '../src/threads/thread.js';
import type { CeremonyProgress } from '../src/types/ceremony.js';
import { issuerModule } from '../src/wasm.js';

/** An issuer on a loopback port. Each attempt gets a new mesh. */
async function createNode(self: number) {
  const instance = await issuerModule.instantiate();
  const seed = randomBytes(32);
  const identity = instance.call('identityOpen', seed);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: MAX_PEER_FRAME });
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const node = {
    instance,
    server,
    member: { url, identity: instance.call('identityPublic', identity) },
    mesh: undefined as Mesh | undefined,
    newMesh: () => (node.mesh = new Mesh({ instance, identity, roster: roster(), self })),
    async run({
      threshold = 2,
      members = roster(),
      ...options
    }: Partial<RoundsOptions> & { threshold?; members? } = {}) {
      const mesh = node.newMesh();
      const issuers = members.map(({ url, identity }) => ({ url, identity: toHex(identity) }));
      const certificate = await runRounds({
        thread: inlineThread(instance),
        mesh,
        self,
        kind: 'keygen',
        plan: await checkProposal({ threshold, issuers }),
        secrets: { seed, share: undefined },
        highest: 0,
        tolerance: 16,
        timeout: 120_000,
        keep: async () => undefined,
        ...options,
      });
      return { file: await decodeCommitteeFile(credentials, certificate) };
    },
  };
  server.on('connection', (socket) => (node.mesh ? node.mesh.accept(socket) : socket.terminate()));
  return node;
}

type Node = Awaited<ReturnType<typeof createNode>>;
let one: Node, two: Node, three: Node;
const nodes = () => [one, two, three];
const roster = () => nodes().map((node) => node.member);
const closeMeshes = () => nodes().forEach((node) => node.mesh?.close());

beforeEach(async () => {
  [one, two, three] = await Promise.all([createNode(1), createNode(2), createNode(3)]);
});

afterEach(() => {
  closeMeshes();
  for (const node of nodes()) node.server.close();
});

/** The errors of attempts that must all fail. */
function failures(...attempts: Promise<unknown>[]) {
  return Promise.all(
    attempts.map(async (attempt) => {
      const error = await attempt.then(
        () => expect.unreachable('a node got a committee'),
        (thrown) => thrown,
      );
      expect(error).toMatchObject({ name: 'QuorateError', code: 'ceremony-failed' });
      return error;
    }),
  );
}

/** Passes each ceremony frame that `node` sends through `rewrite`, which returns those to send. */
function intercept(node: Node, rewrite: (frame: Uint8Array, round: number) => Uint8Array[]) {
  node.mesh!.prependListener('open', (channel) => {
    const send = channel.send.bind(channel);
    let round = 0;
    channel.send = (topic, frame) => {
      const frames = topic === Topic.ceremony ? rewrite(frame.slice(), ++round) : [frame];
      for (const each of frames) send(topic, each);
    };
  });
}

test('three nodes agree on a file that a wallet accepts and that noble can interpolate', async () => {
  const results = await Promise.all(nodes().map((node) => node.run()));
  const { file } = results[0]!;
  expect(results.map((result) => result.file)).toEqual([file, file, file]);
  expect(file).toMatchObject({ version: 2, epoch: 1, threshold: 2 });
  expect(file.issuers).toEqual(
    roster().map((each) => ({ ...each, identity: toHex(each.identity) })),
  );
  const certificate = await encodeCommitteeFile(credentials, JSON.stringify(file));
  expect(await credentials.call('committeeOpen', certificate)).toBeGreaterThan(0);

  for (const { publicKey, shares } of Object.values(file.keys)) {
    const [p1, p2, p3] = shares.map((share) => bls12_381.G2.Point.fromHex(share));
    expect(p1!.double().subtract(p2!).toHex()).toBe(publicKey);
    expect(p2!.multiply(3n).subtract(p3!.double()).toHex()).toBe(publicKey);
  }
  expect(file.keys.bbs.publicKey).not.toBe(file.keys['bbs-plus'].publicKey);
  for (const node of nodes()) expect(node.mesh!.eventNames()).toEqual([]);
});

test('progress shows each stage and whom a node waits for, until a late node joins', async () => {
  const seen: CeremonyProgress[] = [];
  const early = [one.run({ onProgress: (progress) => seen.push(progress) }), two.run()];
  const waiting = { stage: 'greeting', round: 1, rounds: 5, waitingFor: [3] };
  await vi.waitFor(() => expect(seen.at(-1)).toEqual(waiting), 20_000);
  await Promise.all([...early, three.run()]);
  const stages = [...new Set(seen.map(({ stage }) => stage))];
  expect(stages).toEqual(['greeting', 'dealing', 'committing', 'opening', 'acknowledging']);
});

test('a message for the next round waits for a node that is behind', async () => {
  // Node 3's greeting to node 1 is held back until node 2's deal has reached node 1.
  const attempts = nodes().map((node) => node.run());
  let fromTwo = 0;
  const dealArrived = new Promise<void>((resolve) => {
    one.mesh!.on('message', ({ peer }) => peer === 2 && ++fromTwo === 2 && resolve());
  });
  three.mesh!.prependListener('open', (channel) => {
    const send = channel.send.bind(channel);
    if (channel.peer !== 1) return;
    channel.send = (topic, frame) => {
      const copy = frame.slice();
      void dealArrived.then(() => send(topic, copy));
    };
  });
  const files = (await Promise.all(attempts)).map(({ file }) => file);
  expect(files).toEqual([files[0], files[0], files[0]]);
});

test('a node that has finished may leave before the others have', async () => {
  const attempts = [one.run(), two.run(), three.run()];
  const left = attempts[2]!.then(async () => {
    three.mesh!.close();
    await vi.waitFor(() => expect(one.mesh!.channel(3)).toBeUndefined(), 20_000);
  });
  two.mesh!.prependListener('open', (channel) => {
    const send = channel.send.bind(channel);
    let round = 0;
    if (channel.peer !== 1) return;
    channel.send = (topic, frame) => {
      const copy = frame.slice();
      if (topic === Topic.ceremony && ++round === 5) void left.then(() => send(topic, copy));
      else send(topic, copy);
    };
  });
  const [first, , third] = await Promise.all(attempts);
  expect(first!.file).toEqual(third!.file);
});

test.each([2, 3, 4, 5])(
  'when a node stops before its message %i, nobody gets a committee and a new attempt works',
  async (stop) => {
    const attempts = nodes().map((node) => node.run());
    intercept(three, (frame, round) => {
      if (round < stop) return [frame];
      three.mesh!.close();
      return [];
    });
    for (const error of (await failures(...attempts)).slice(0, 2)) {
      expect(error.message).toMatch(/issuer 3 (was lost|did not answer)/);
      expect(error.issuers).toContain(3);
      expect(error.issuer).toBeUndefined();
    }
    closeMeshes();
    const results = await Promise.all(nodes().map((node) => node.run()));
    expect(results[1]!.file).toEqual(results[0]!.file);
  },
);

test('a node that never joins is named at the time-out, which the others need not wait for', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  try {
    const onProgress = vi.fn();
    const failed = failures(one.run({ timeout: 30_000, onProgress }), two.run());
    await once(one.mesh!, 'unreachable');
    while (onProgress.mock.lastCall![0].waitingFor.length > 1) await once(one.mesh!, 'message');
    vi.advanceTimersByTime(30_000);
    const [first, second] = await failed;
    expect(first.message).toMatch(/issuer 3 did not answer within 30 s.*Dialling issuer 3 gave/);
    expect(first.issuers).toEqual([3]);
    expect(second.message).toContain('issuer 1 gave up, reporting that issuer 3 did not answer');
    expect(second.issuers).toEqual([1, 3]);
  } finally {
    vi.useRealTimers();
  }
});

test('cancelling tells the peers and releases the state', async () => {
  const controller = new AbortController();
  const onProgress = ({ stage }: CeremonyProgress) =>
    stage === 'opening' && controller.abort('why');
  const call = vi.spyOn(two.instance, 'call');
  const errors = await failures(
    one.run(),
    two.run({ signal: controller.signal, onProgress }),
    three.run(),
  );
  expect(errors[1]).toMatchObject({ message: expect.stringContaining('cancelled'), cause: 'why' });
  for (const error of [errors[0], errors[2]])
    expect(error.message).toContain('cancelled on issuer 2');

  const lastStep = call.mock.calls.findLastIndex(([name]) => name === 'ceremonyAdvance');
  const { handle } = call.mock.results[lastStep]!.value;
  expect(() => two.instance.call('ceremonyAdvance', handle, 0, [])).toThrow(
    expect.objectContaining({ code: 'closed' }),
  );
});

test('a signal that has already fired, or a progress listener that throws, ends the attempt', async () => {
  const cause = new Error('the listener is broken');
  const onProgress = () => {
    throw cause;
  };
  const errors = await failures(
    one.run({ signal: AbortSignal.abort(cause) }),
    two.run({ onProgress }),
  );
  expect(errors.map((error) => error.cause)).toEqual([cause, cause]);
});

test('a node that cannot store its share does not acknowledge it, so nobody gets a committee', async () => {
  const full = new QuorateError('storage-failed', 'The disk is full.');
  const failing = expect(three.run({ keep: () => Promise.reject(full) })).rejects.toBe(full);
  for (const error of await failures(one.run(), two.run())) expect(error.issuers).toContain(3);
  await failing;
});

test('different thresholds are reported as such, and blame nobody', async () => {
  const errors = await failures(one.run(), two.run(), three.run({ threshold: 3 }));
  for (const error of errors) {
    expect(error.message).toMatch(/was given the threshold|given different settings/);
    expect(error.issuer).toBeUndefined();
  }
  expect(errors.some((error) => /issuer \d was given the threshold/.test(error.message))).toBe(
    true,
  );
});

test('a node that opens something else is blamed', async () => {
  const attempts = nodes().map((node) => node.run());
  intercept(three, (frame, round) => [round === 4 ? frame.fill(0, -32) : frame]);
  const errors = await failures(...attempts);
  const blaming = errors.filter((error) => error.issuer !== undefined);
  expect(blaming.length).toBeGreaterThan(0);
  for (const error of blaming) {
    expect(error).toMatchObject({ issuer: 3, message: expect.stringContaining('committed to') });
  }
  // A report is not proof, so the accused does not take it as one.
  expect(errors[2].issuer).toBeUndefined();
});

test.each([
  ['more messages than it can be ahead', (frame: Uint8Array) => [frame, frame, frame]],
  ['an empty frame', () => [new Uint8Array()]],
])('a node that sends %s is blamed', async (_, rewrite) => {
  const attempts = [one.run(), three.run()];
  intercept(three, (frame, round) => (round === 1 ? rewrite(frame) : [frame]));
  const [error] = await failures(...attempts);
  expect(error).toMatchObject({ issuer: 3, message: expect.stringContaining('out of turn') });
});

test.each([
  ['kind of frame', Topic.ceremony],
  ['topic', 77],
])('a node that has greeted in our version is blamed for an unknown %s', async (_, topic) => {
  const attempts = [one.run(), three.run()];
  one.mesh!.once('message', () => three.mesh!.channel(1)!.send(topic, Uint8Array.of(9)));
  const [error] = await failures(...attempts);
  expect(error).toMatchObject({ issuer: 3, message: expect.stringContaining('out of turn') });
});

test('an address that claims a newer release hides no other silent issuer', async () => {
  three.server.removeAllListeners('connection').on('connection', (socket) => socket.close(4426));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  try {
    const failed = failures(one.run({ timeout: 30_000 }));
    await once(one.mesh!, 'newer');
    vi.advanceTimersByTime(30_000);
    const [error] = await failed;
    expect(error.issuers).toEqual([2, 3]);
    expect(error.message).toMatch(/issuers 2, 3 did not answer.*newer release may run on issuer 3/);
  } finally {
    vi.useRealTimers();
  }
});

test('wrong settings are refused before anything is sent', async () => {
  const [first, second] = roster();
  for (const [options, text] of [
    [{ threshold: 1 }, 'threshold must be from 2'],
    [{ threshold: 4 }, 'threshold must be from 2'],
    [{ threshold: 2.5 }, 'whole'],
    [{ members: [first!, second!, second!] }, 'issuers 2 and 3 have the same url'],
    [{ members: [second!, first!] }, 'not that of issuer 1'],
  ] as const) {
    const refusal = { code: 'invalid-argument', message: expect.stringContaining(text) };
    await expect(one.run(options)).rejects.toMatchObject(refusal);
    expect(one.mesh!.eventNames()).toEqual([]);
    one.mesh!.close();
  }
});

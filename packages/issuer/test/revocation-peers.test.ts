// A corrupt member, and a wallet that poses as one, against honest issuers.

import { once } from 'node:events';

import { decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';

import { newWallet, refusal } from '../../sdk/test/support/credentials.js';
import { Topic } from '../src/mesh/channel.js';
import { Mesh } from '../src/mesh/mesh.js';
import { PeerRpc } from '../src/mesh/peer-rpc.js';
import { REVOCATION } from '../src/revocation/messages.js';
import { reserve } from '../src/store/enrolments.js';
import { pause } from '../src/store/pause.js';
import { issuerModule } from '../src/wasm.js';
import { card, policy, requester } from './support/accounts.js';
import { until } from './support/nodes.js';
import { startRelayedCommittee } from './support/relayed.js';
import {
  allDone,
  hash,
  httpOf,
  listOf,
  now,
  published,
  revocableCommittee,
  skip,
  stateOf,
  wholeKey,
} from './support/revocation.js';

const text = (bytes) => Buffer.from(bytes).toString('base64url');

/** Takes the place of issuer 1, with its secrets, and speaks only when told to. */
async function corruptMember({ answer = async () => [], ...options } = {}) {
  const committee = await revocableCommittee(options);
  const { nodes, file } = committee;
  const key = await wholeKey(nodes);
  await nodes[0].stop();
  const instance = await issuerModule.instantiate();
  const [identity, signer, digest] = await nodes[0].store(async (store) => {
    const { digest, certificate } = (await store.tip()).at(-1);
    const share = await store.share(digest);
    const identity = instance.call('identityOpen', await store.identitySeed(), share);
    return [identity, instance.call('signerOpen', certificate, share, 1), digest];
  });
  const roster = file.issuers.map((card) => ({
    ...card,
    identity: Buffer.from(card.identity, 'hex'),
  }));
  const mesh = new Mesh({ instance, identity, roster, self: 1 });
  const peers = new PeerRpc(mesh, REVOCATION, { answer }, () => undefined);
  onTestFinished(() => mesh.close());
  mesh.start();
  const channel = () => until(() => mesh.channel(2));
  const set = { signers: [1, 2].map((issuer) => ({ issuer, replica: 1 })), now: now() };
  const send = async (request) =>
    peers.ask(await channel(), { type: 'sign', request: text(request) }, 1500);
  return {
    ...committee,
    key,
    digest,
    instance,
    signer,
    channel,
    send,
    notify: async (notice) => peers.notify(await channel(), notice),
    head: (time, list) => instance.call('headRequest', signer, time, list, set).messages[1],
    order: (account, generation, bar) =>
      instance.call('orderRequest', signer, { account, generation }, bar, set).messages[1],
    /** Without a link to the cheat, a signer that agrees can only wait. */
    refusalOf: async (request) => (await send(request))?.refusal ?? 'none',
    async isCutOff(act) {
      const open = await channel();
      await act(open);
      await until(() => mesh.channel(2) !== open);
    },
  };
}

test('a signer signs no order that its operator has not approved, and no head but its own', async () => {
  const cheat = await corruptMember();
  const [, b, c] = cheat.nodes;
  await Promise.all([b, c].map(({ issuer }) => issuer.reset('ada')));
  await allDone([b, c], 'ada');
  await b.issuer.revoke('ada');
  await cheat.notify({
    type: 'approvals',
    approvals: [{ account: 'bob', generation: 0, bar: true, isWithdrawn: false }],
  });
  await until(async () => (await stateOf(b, 'bob')) === 'waiting');
  for (const order of [
    ['bob', 0, true],
    ['ada', 0, true],
    ['ada', 2, true],
    ['ada', 1, false],
  ])
    expect(await cheat.refusalOf(cheat.order(...order))).toMatch(/has not approved/);

  const own = hash('revocation/list', [(await published(b)).file]);
  expect(await cheat.refusalOf(cheat.head(now(), listOf([]).digest))).toMatch(/another list/);
  expect(await cheat.refusalOf(cheat.head(now() + 70, own))).toMatch(/expire/);

  await b.store((store) => store.write((sql) => pause(sql, cheat.digest, Date.now() + 60_000)));
  expect(await cheat.refusalOf(cheat.order('ada', 1, true))).toMatch(/handing its records over/);
  // A head that only renews the last is signed in a handover too, and one at a time.
  const [first, second] = await Promise.all(
    [0, 1].map(() => cheat.refusalOf(cheat.head(now(), own))),
  );
  expect([first, second]).toEqual(['none', expect.stringMatching(/another request/)]);
});

test("the wallet route refuses a request for a head, and the peers' route a wallet's", async () => {
  const cheat = await corruptMember({ size: 2 });
  const request = cheat.head(now(), listOf([]).digest);
  const socket = new WebSocket(cheat.file.issuers[1].url);
  onTestFinished(() => socket.terminate());
  await once(socket, 'message');
  socket.send(encodeFrame({ type: 'request', id: 1, patience: 5000, request }));
  const frame = decodeFrame((await once(socket, 'message'))[0]);
  expect(frame).toMatchObject({
    type: 'failure',
    code: 'invalid-request',
    reason: /only an issuer/,
  });
  const KIND = 1 + 4 + 32 + 1;
  expect(await cheat.refusalOf(request.with(KIND, 0))).toMatch(/only for an order or a head/);
});

test('a false share of the salt, a false order and a false head get nowhere', async () => {
  const cheat = await corruptMember();
  const [, b] = cheat.nodes;
  const share = cheat.instance.call('saltBegin', cheat.signer).messages[0];
  await cheat.isCutOff((channel) => channel.send(Topic.salt, share.with(0, share[0] ^ 0x20)));
  const order = await cheat.key.order({ account: 'ada' });
  for (const forged of [order.with(5, 101), order.subarray(1)])
    await cheat.isCutOff(() => cheat.notify({ type: 'new-orders', orders: [text(forged)] }));

  const before = await published(b);
  const head = await cheat.key.head(now() + 300, listOf([5n]).digest);
  const heads = [
    head.with(9, head[9] ^ 1),
    await cheat.key.head(now() + 3600, listOf([]).digest),
    Buffer.of(1),
  ];
  for (const each of heads) await cheat.notify({ type: 'head', head: text(each) });
  await cheat.notify({ type: 'new-orders', orders: [text(order)] });
  await allDone([b], 'ada');
  expect(await b.issuer.revocations()).toHaveLength(1);
  expect((await published(b)).time).toBeLessThan(before.time + 60);
  expect(b.errors).toEqual([]);
});

test.each([
  ['names ends for which it has no order', () => [{ end: 5, digest: 'x' }], () => []],
  [
    'gives the same page for ever',
    () => [{ end: 5, digest: 'x' }],
    (order) => Array(40).fill(order),
  ],
])('a merge ends with a peer that %s', async (_, digests, orders) => {
  const signed = [];
  const answer = async ({ type }) => signed.flatMap(type === 'digests' ? digests : orders);
  const cheat = await corruptMember({ size: 2, answer });
  signed.push(text(await cheat.key.order({ account: 'ada', end: 5 })));
  await cheat.isCutOff(() => cheat.notify({ type: 'merge' }));
  expect(cheat.nodes[1].errors).toEqual([]);
});

test('a head that a cheat had signed for a minute ahead, and held back, is overtaken in time', async () => {
  const { nodes } = await revocableCommittee({ size: 2 });
  await Promise.all(nodes.map(({ issuer }) => issuer.revoke('ada')));
  await allDone(nodes, 'ada');
  const latest = now() + 60;
  skip(32);
  await until(async () => (await published(nodes[0])).time >= latest);
  expect((await published(nodes[0])).listed).toBe(1);
});

test('a wallet that has just enrolled goes on to other signers, if its first ones deny that', async () => {
  const { file, relays, close } = await startRelayedCommittee({
    size: 4,
    credentials: [card],
    policy,
  });
  onTestFinished(close);
  const deny = (relay) => {
    relay.toWallet = (frame) =>
      relay.requests.some(({ id, type }) => id === frame.id && type === 'request')
        ? { type: 'failure', id: frame.id, code: 'not-enrolled', reason: 'no.', blamed: [] }
        : frame;
  };
  const random = vi.spyOn(Math, 'random').mockReturnValue(0);
  onTestFinished(() => random.mockRestore());
  relays.slice(0, 2).forEach(deny);
  const wallet = await newWallet();
  await requester(file)(wallet);
  const asked = relays.map(
    ({ requests }) => requests.filter(({ type }) => type === 'request').length,
  );
  expect(asked).toEqual([2, 2, 1, 1]);
  for (const relay of relays) {
    relay.requests.length = 0;
    deny(relay);
  }
  await refusal(requester(file)(wallet), 'not-enrolled');
});

test('a binding is refused in its own transaction if an order has come meanwhile', async () => {
  const { nodes } = await revocableCommittee({ size: 2 });
  await Promise.all(
    nodes.map(({ issuer }) => Promise.all([issuer.reset('ada'), issuer.revoke('eve')])),
  );
  await allDone(nodes, 'ada');
  await allDone(nodes, 'eve');
  await nodes[0].store(async (store) => {
    const { digest } = (await store.summary()).head;
    const claim = (account, generation) => ({
      account,
      generation,
      commitment: 'c',
      until: Date.now() + 1e6,
      now: Date.now(),
    });
    for (const late of [claim('ada', 0), claim('eve', 0), claim('eve', 1)]) {
      await expect(store.enrol(late, digest)).rejects.toThrow(/reset or revoked/);
      await expect(store.write((sql) => reserve(sql, late))).rejects.toThrow(/reset or revoked/);
    }
    expect(await store.enrol(claim('ada', 1), digest)).toBeUndefined();
  });
});

test('an issuer serves a replaced list too, nothing else, and no more often than its rate', async () => {
  const { nodes } = await revocableCommittee({ size: 2, limits: { rate: 1, burst: 8 } });
  await Promise.all(nodes.map(({ issuer }) => issuer.revoke('ada')));
  await allDone(nodes, 'ada');
  const get = (name, init?) => fetch(`${httpOf(nodes[0])}/revocation/${name}`, init);
  const empty = listOf([]);
  expect(Buffer.from(await (await get(empty.digest.toString('hex'))).arrayBuffer())).toEqual(
    empty.file,
  );
  const others = [get('0'.repeat(64)), get('../x'), get('head', { method: 'POST' })];
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([404, 426, 426]);
  const burst = await Promise.all(Array.from({ length: 12 }, () => get('head')));
  expect(new Set(burst.map(({ status }) => status))).toEqual(new Set([200, 429]));
});

import { once } from 'node:events';

import { decodeFrame, encodeCommitteeFile, encodeFrame } from '@quorate/sdk/internal/protocol';
import { credentials as wasm } from '@quorate/sdk/internal/runtime';
import { Writer } from '@quorate/sdk/internal/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';

import { callAll, generateKeys, snapshot, startNodes } from './support/cluster.js';
import { signOnce } from './support/wallets.js';

/** Claims at a member's port that the committee has moved on to `offered()`. */
async function impersonate(port, offered) {
  const server = new WebSocketServer({ host: '127.0.0.1', port, path: '/' });
  onTestFinished(() => {
    server.clients.forEach((socket) => socket.terminate());
    server.close();
  });
  server.on('connection', (socket) => {
    const file = offered();
    const send = (frame) => socket.send(encodeFrame(frame));
    const [committee, time] = [new Uint8Array(32), Math.floor(Date.now() / 1000)];
    send({ type: 'greeting', issuer: 3, replica: 1, epoch: file.epoch, committee, time });
    socket.on('error', () => undefined);
    socket.on('message', async (data) => {
      const { id, request } = decodeFrame(data);
      const isNews = Buffer.compare(request, new Writer().u32(file.epoch).finish()) !== 0;
      const page = isNews ? [await encodeCommitteeFile(wasm, file)] : [];
      const reply = new Writer().list(page, (writer, each) => writer.bytes(each)).finish();
      send({ type: 'reply', id, reply });
    });
  });
  await once(server, 'listening');
}

test('an invented certificate changes nothing', async () => {
  const nodes = await startNodes(3);
  const honest = nodes.slice(0, 2);
  const file = await generateKeys(nodes);
  // A true successor, made by copies of the nodes, is the best material for a false one.
  const restore = await snapshot(nodes);
  await restore();
  const next = await nodes[0].call('refresh');
  await restore(honest);
  const before = await callAll(honest, 'stored');

  const [first, second, third] = next.approvals;
  const FORGERIES = {
    'the old one under a new number': { ...file, epoch: 2, parent: next.parent, approvals: [] },
    'too few approvals': { ...next, approvals: [third] },
    "one dealer's approval under all numbers": {
      ...next,
      approvals: [first, second, third].map(({ issuer }) => ({ ...third, issuer })),
    },
    'a higher epoch': { ...next, epoch: 1_000 },
    'another parent': { ...next, parent: '11'.repeat(32) },
    'another roster': { ...next, issuers: next.issuers.toReversed() },
  };
  let offered = FORGERIES['a higher epoch'];
  await impersonate(nodes[2].options.port, () => offered);
  const offer = async (certificate) => {
    await Promise.all(honest.map((node) => node.stop()));
    offered = certificate;
    await Promise.all(honest.map((node) => node.start()));
  };
  for (const [name, forgery] of Object.entries(FORGERIES)) {
    await offer(forgery);
    for (const node of honest)
      await expect
        .poll(() => node.call('events', 'false-certificate'), { message: name })
        .not.toEqual([]);
    expect(await callAll(honest, 'stored'), name).toEqual(before);
  }
  expect(await signOnce(file)).toEqual([1, 2]);

  // The true one gets in by the same route, so only their contents kept the others out.
  await offer(next);
  await expect.poll(() => nodes[0].call('status')).toMatchObject({ epoch: next.epoch });
});

test('a resharing that a dealer has not approved changes nothing', async () => {
  const nodes = await startNodes(4);
  const [proposer, dealer, bystander, intruder] = nodes;
  const parent = await generateKeys([proposer, dealer, bystander]);
  const before = await callAll(nodes, 'stored');
  const termsFor = async (members) => ({
    parent,
    dealers: [1, 2],
    threshold: 2,
    issuers: await callAll(members, 'card'),
    timeout: 2_000,
  });
  const fails = (node, terms) =>
    expect(node.call('reshare', terms)).rejects.toMatchObject({ code: 'ceremony-failed' });

  const greedy = await termsFor([proposer, intruder, dealer]);
  await Promise.all([fails(proposer, greedy), fails(intruder, greedy)]);
  expect(await callAll([dealer, bystander], 'stored')).toEqual(before.slice(1, 3));

  const approved = { ...greedy, threshold: 3 };
  await Promise.all([fails(proposer, greedy), fails(intruder, greedy), fails(dealer, approved)]);
  // Those who tried have a failed order and its audit entries, and nothing else.
  const keys = ({ head, chain, shares, bans }) => ({ head, chain, shares, bans });
  expect((await callAll(nodes, 'stored')).map(keys)).toEqual(before.map(keys));
  await bystander.stop();
  expect(await signOnce(parent)).toEqual([1, 2]);
});

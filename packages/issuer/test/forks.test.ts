// An attempt that was given up, but whose certificate turns up after all.

import { once } from 'node:events';
import { cpSync, renameSync, rmSync } from 'node:fs';

import { decodeCommitteeFile, decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import { credentials as wasm } from '@quorate/sdk/internal/runtime';
import { fromHex, Reader, Writer } from '@quorate/sdk/internal/runtime';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';

import { CeremonyExchange } from '../src/ceremony/exchange.js';
import { CatchUp } from '../src/member/catch-up.js';
import {
  allLinked,
  cardsOf,
  durableCommittee,
  durableNode,
  signWith,
  until,
} from './support/nodes.js';

afterEach(() => vi.restoreAllMocks());

/** Only participant 3 learns the result, and nobody asks it. */
function withholdLastRound() {
  const { sendAndReceive } = CeremonyExchange.prototype;
  const rounds = new Map();
  vi.spyOn(CatchUp.prototype, 'run').mockResolvedValue();
  vi.spyOn(CeremonyExchange.prototype, 'sendAndReceive').mockImplementation(
    async function (outbox) {
      rounds.set(this, (rounds.get(this) ?? 0) + 1);
      const inbox = await sendAndReceive.call(this, outbox);
      if (rounds.get(this) === 4 && outbox.some(({ peer }) => peer === 3))
        throw new Error('the last signature never came');
      return inbox;
    },
  );
}

/** Issuers 1 and 2 deal to 2, 3 and a newcomer, and only the newcomer gets the certificate. */
async function abandonedResharing() {
  const { nodes, file } = await durableCommittee();
  const newcomer = await durableNode();
  const terms = {
    parent: file,
    dealers: [1, 2],
    threshold: 2,
    issuers: cardsOf([nodes[1], nodes[2], newcomer]),
  };
  withholdLastRound();
  const attempts = nodes.map(({ issuer }) =>
    expect(issuer.reshare(terms)).rejects.toThrow('never came'),
  );
  const waitsForLinks = newcomer.issuer.reshare(terms).catch(() => undefined);
  await Promise.all([...attempts, until(() => newcomer.issuer.file)]);
  const orphan = await newcomer.store((store) => store.chain(0, 9));
  await Promise.all([newcomer.stop(), waitsForLinks]);
  vi.restoreAllMocks();
  return { nodes, orphan };
}

/** Hands out these certificates at a member's address. */
async function offerChain(url, chain) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: Number(new URL(url).port) });
  await once(server, 'listening');
  onTestFinished(() => (server.clients.forEach((socket) => socket.terminate()), server.close()));
  const asked = { times: 0 };
  server.on('connection', (socket) => {
    const { epoch, digest } = chain.at(-1);
    socket.send(
      encodeFrame({
        type: 'greeting',
        issuer: 0,
        replica: 1,
        epoch,
        committee: fromHex(digest),
        time: 0,
      }),
    );
    socket.on('close', () => asked.times++);
    socket.on('message', (data) => {
      const { id, request } = decodeFrame(data);
      const after = Reader.whole(request, (reader) => reader.u32());
      const reply = new Writer().list(
        chain.filter((each) => each.epoch > after),
        (writer, each) => writer.bytes(each.certificate),
      );
      socket.send(encodeFrame({ type: 'reply', id, reply: reply.finish() }));
    });
  });
  return asked;
}

test('a later attempt outnumbers it, and a wallet that pinned it finds its way back', async () => {
  const { nodes, orphan } = await abandonedResharing();
  // The leaver alone would have been enough: it has stored the number that it approved.
  expect((await nodes[0].store((store) => store.summary())).shares).toMatchObject([
    { epoch: 1 },
    { epoch: 2 },
  ]);
  await Promise.all(nodes.map(({ issuer }) => issuer.refresh()));
  await allLinked(nodes, 3);
  expect(await signWith(await decodeCommitteeFile(wasm, orphan[1].certificate))).toHaveLength(2);
});

test('a node does not give up its share for a higher branch in which it has none', async () => {
  const { nodes, file } = await durableCommittee();
  const [first, second, third] = nodes;
  await Promise.all(nodes.map((node) => node.stop()));
  for (const { folder } of nodes) cpSync(folder, `${folder}-copy`, { recursive: true });
  const rewind = (node) => (
    rmSync(node.folder, { recursive: true }),
    renameSync(`${node.folder}-copy`, node.folder)
  );

  // In one history, two members drop the third and refresh once more.
  await Promise.all([first.start(), second.start()]);
  const terms = { parent: file, dealers: [1, 2], threshold: 2, issuers: cardsOf([first, second]) };
  await Promise.all([first, second].map(({ issuer }) => issuer.reshare(terms)));
  await first.issuer.refresh();
  const branch = await first.store((store) => store.chain(0, 9));
  await Promise.all([first.stop(), second.stop()]);

  // In the other, all three refresh.
  nodes.forEach(rewind);
  await Promise.all(nodes.map((node) => node.start()));
  await Promise.all(nodes.map(({ issuer }) => issuer.refresh()));
  await first.stop();
  const asked = await offerChain(file.issuers[0].url, branch);
  await until(() => asked.times >= 4);
  expect([second, third].map(({ issuer }) => issuer.status())).toMatchObject([
    { epoch: 2, ready: true },
    { epoch: 2, ready: true },
  ]);
});

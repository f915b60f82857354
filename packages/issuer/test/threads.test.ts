import { once } from 'node:events';

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';

import { WasmInstance } from '../../sdk/src/runtime/instance.js';
import { SigningExchange } from '../src/signing/exchange.js';
import { SignerPool } from '../src/threads/signer-pool.js';
import { WorkerThread } from '../src/threads/thread.js';
import { allLinked, durableCommittee, signWith, until } from './support/nodes.js';
import { startRelayedCommittee } from './support/relayed.js';

const messages = [new Uint8Array([7])];

afterEach(() => vi.restoreAllMocks());

test('ceremonies, links and sessions run on the workers, and on all of them', async () => {
  const [inline, threaded] = [
    vi.spyOn(WasmInstance.prototype, 'call'),
    vi.spyOn(WorkerThread.prototype, 'call'),
  ];
  const { file } = await durableCommittee({ size: 2, threads: 3 });
  const committee = await Committee.connect(file);
  onTestFinished(() => committee.close());
  const requests = Array.from({ length: 24 }, (_, k) =>
    committee.sign({ messages, hideSignature: k % 6 === 0 }),
  );
  for (const { signature, publicKey } of await Promise.all(requests)) {
    expect(await bbs.verify({ signature, publicKey, messages })).toBe(true);
  }
  const finishers = threaded.mock.contexts.filter(
    (_, k) => threaded.mock.calls[k][0] === 'sessionFinish',
  );
  expect(new Set(finishers).size).toBe(6);
  const heavy = /^(ceremony(?!IsNewer)|link|session|greeting|requestCheck)/;
  expect(inline.mock.calls.map(([name]) => name).filter((name) => heavy.test(name))).toEqual([]);
});

test('a request that failed on one thread does not run again on another', async () => {
  const net = await startRelayedCommittee({ size: 2, threads: 2 });
  const committee = await Committee.connect(net.file);
  onTestFinished(() => (committee.close(), net.close()));
  let turn = 0;
  vi.spyOn(SignerPool.prototype, 'leastBusy').mockImplementation(function () {
    return this.signers[turn];
  });
  net.issuer(2).toIssuer = () => undefined;
  await expect(committee.sign({ messages, timeout: 1_000 })).rejects.toMatchObject({
    code: 'no-quorum',
  });

  turn = 1;
  const socket = new WebSocket(net.issuer(1).direct);
  onTestFinished(() => socket.terminate());
  await once(socket, 'message');
  socket.send(encodeFrame(net.issuer(1).requests.at(-1)));
  expect(decodeFrame((await once(socket, 'message'))[0])).toMatchObject({ code: 'replayed' });
});

test('a cheating peer stays banned across a restart, until the operator lifts the ban', async () => {
  const { nodes, file } = await durableCommittee({ size: 2, threads: 2 });
  const { sendAndReceive } = SigningExchange.prototype;
  const cheat = vi
    .spyOn(SigningExchange.prototype, 'sendAndReceive')
    .mockImplementation(function (sent) {
      if (this.route.peers.join() === '2') sent[0][200] ^= 1;
      return sendAndReceive.call(this, sent);
    });
  await expect(signWith(file, { timeout: 3_000 })).rejects.toMatchObject({ code: 'no-quorum' });
  cheat.mockRestore();
  expect(nodes.map(({ errors }) => errors)).toMatchObject([[], [{ code: 'banned', issuer: 1 }]]);

  await nodes[1].stop();
  await nodes[1].start();
  await expect(signWith(file, { timeout: 3_000 })).rejects.toMatchObject({ code: 'no-quorum' });
  expect(nodes[1].issuer.status()).toMatchObject({ ready: false, links: [{ state: 'banned' }] });
  await expect(nodes[1].issuer.refresh()).rejects.toThrow('issuer 1 is banned');

  await nodes[1].store((store) => store.liftBan(file.issuers[0].identity.slice(0, 64)));
  await allLinked(nodes, 1);
  expect(await signWith(file)).toEqual([1, 2]);
});

test('closing with a grace lets a running request finish', async () => {
  let [waiting, allow] = [0, undefined];
  const allowed = new Promise((resolve) => (allow = resolve));
  const { nodes, file } = await durableCommittee({
    size: 2,
    threads: 1,
    policy: () => (waiting++, allowed),
  });
  const signing = signWith(file);
  await until(() => waiting === 2);
  const closing = nodes[0].issuer.close({ grace: 20_000 });
  expect(nodes[0].issuer.status()).toMatchObject({ state: 'closing', ready: false });
  allow(true);
  expect(await signing).toEqual([1, 2]);
  await closing;
});

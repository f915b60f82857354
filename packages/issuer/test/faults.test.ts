import { once } from 'node:events';

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { decodeFrame, encodeFrame, MAX_WALLET_FRAME } from '@quorate/sdk/internal/protocol';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';

import { text } from '../../sdk/test/support/shapes.js';
import { SigningExchange } from '../src/signing/exchange.js';
import { startRelayedCommittee } from './support/relayed.js';

const messages = ['secret', 'Ada'].map(text);
const [REPLY_R, REPLY_U] = [65, 113];

afterEach(() => vi.restoreAllMocks());

async function start(options) {
  const net = await startRelayedCommittee(options);
  const committee = await Committee.connect(net.file);
  onTestFinished(() => (committee.close(), net.close()));
  await vi.waitUntil(() => net.relays.every(({ answers }) => answers.length > 0), 10_000);
  // With ties unbroken, the wallet asks issuers 1 and 2 first.
  vi.spyOn(Math, 'random').mockReturnValue(0);
  await vi.waitUntil(
    async () => (await committee.sign({ messages })).signers.join().startsWith('1,2'),
    10_000,
  );
  const sign = async (timeout) => {
    const { signature, publicKey, signers } = await committee.sign({
      messages,
      hidden: [0],
      timeout,
    });
    expect(await bbs.verify({ signature, publicKey, messages })).toBe(true);
    return signers;
  };
  return { net, sign };
}

const onReply = (change) => (frame) =>
  frame.type === 'reply' ? (change(frame.reply), frame) : frame;

const FAULTS = {
  'is down': (relay) => relay.close(),
  'never hears the request': (relay) => (relay.toIssuer = () => undefined),
  'never answers': (relay) => (relay.toWallet = () => undefined),
  'sends a wrong u': (relay) => (relay.toWallet = onReply((reply) => reply.fill(0, REPLY_U))),
  'sends an R outside G1': (relay) =>
    (relay.toWallet = onReply((reply) => (reply[REPLY_R + 47] ^= 1))),
  'sends garbage': (relay) => (relay.toWallet = () => text('garbage')),
  'sends an oversized frame': (relay) => (relay.toWallet = () => new Uint8Array(2 ** 20)),
  'is busy': (relay) =>
    (relay.toWallet = ({ id }) => ({ type: 'failure', id, code: 'busy', reason: '', blamed: [] })),
  'asks for an enrolment that no other wants': (relay) =>
    (relay.toWallet = ({ id }) => ({
      type: 'failure',
      id,
      code: 'not-enrolled',
      reason: '',
      blamed: [],
    })),
  'blames the others': (relay) =>
    (relay.toWallet = ({ id }) => ({
      type: 'failure',
      id,
      code: 'banned',
      reason: '',
      blamed: [2, 3],
    })),
};

describe('the wallet tries another set', () => {
  test.each(Object.keys(FAULTS))('when issuer 1 %s', async (fault) => {
    const { net, sign } = await start();
    await FAULTS[fault](net.issuer(1));
    expect(await sign(6_000)).toEqual([2, 3]);
    const asked = net.issuer(1).requests.length;
    expect(await sign()).toEqual([2, 3]);
    expect(net.issuer(1).requests).toHaveLength(asked);
  });

  test('when issuer 1 is silent and the report of issuer 2 is lost', async () => {
    const { net, sign } = await start();
    FAULTS['never hears the request'](net.issuer(1));
    net.issuer(2).toWallet = (frame) => (frame.type === 'failure' ? undefined : frame);
    expect(await sign(8_000)).toEqual([2, 3]);
  });

  test('when issuer 1 tells its peers of another session', async () => {
    const { sign } = await start();
    const { sendAndReceive } = SigningExchange.prototype;
    vi.spyOn(SigningExchange.prototype, 'sendAndReceive').mockImplementationOnce(function (sent) {
      sent[0][32] ^= 1;
      return sendAndReceive.call(this, sent);
    });
    expect(await sign()).toContain(3);
  });

  test('when 2 of 5 are wrong in a way that names nobody', async () => {
    const { net, sign } = await start({ threshold: 3, size: 5 });
    for (const wrong of [2, 4]) FAULTS['sends a wrong u'](net.issuer(wrong));
    expect(await sign()).toEqual([1, 3, 5]);
  });

  test('with a new request, never the old one', async () => {
    const { net, sign } = await start();
    FAULTS['sends a wrong u'](net.issuer(1));
    await sign();
    const requests = net.issuer(2).requests.map(({ request }) => request.join());
    expect(new Set(requests).size).toBe(requests.length);
  });
});

describe('with fewer than t left', () => {
  test.each(['is down', 'never answers', 'never hears the request'])(
    'it says who %s',
    async (fault) => {
      const { net, sign } = await start();
      for (const gone of [2, 3]) await FAULTS[fault](net.issuer(gone));
      const error = await sign(3_000).catch((error) => error);
      expect(error).toMatchObject({ code: 'no-quorum', issuers: [2, 3] });
      expect(error.message).toMatch(/Issuer 2 did not answer.*Issuer 3 did not answer/);
    },
  );

  test('connecting fails too', async () => {
    const { net } = await start();
    await net.issuer(1).close();
    FAULTS['never answers'](net.issuer(3));
    await expect(Committee.connect(net.file, { timeout: 1_000 })).rejects.toMatchObject({
      code: 'no-quorum',
      issuers: [1, 3],
    });
  });

  test('it says so when the issuers hold another committee file', async () => {
    const { net } = await start();
    for (const relay of net.relays)
      relay.toWallet = (frame) => ({ ...frame, committee: new Uint8Array(32) });
    await expect(Committee.connect(net.file)).rejects.toMatchObject({ code: 'invalid-committee' });
  });
});

test('the wallet reconnects by itself', async () => {
  const { net, sign } = await start({ size: 2 });
  for (const relay of net.relays) relay.cutWallets();
  expect(await sign()).toEqual([1, 2]);
});

test("one issuer's wrong clock does no harm", async () => {
  const { net, sign } = await start({ size: 2 });
  net.issuer(1).toWallet = (frame) => ({ ...frame, time: 0 });
  net.issuer(1).cutWallets();
  expect(await sign()).toEqual([1, 2]);
});

test('a peer that cheats in the multiplier is banned, and the others go on', async () => {
  const errors = [];
  const { sign } = await start({ onError: (error) => errors.push(error) });
  const { sendAndReceive } = SigningExchange.prototype;
  // Only issuer 1's session has issuer 2 as its peer.
  const cheat = vi
    .spyOn(SigningExchange.prototype, 'sendAndReceive')
    .mockImplementation(function (sent) {
      if (this.route.peers.join() === '2') {
        sent[0][200] ^= 1;
        cheat.mockRestore();
      }
      return sendAndReceive.call(this, sent);
    });
  expect(await sign()).toContain(3);
  expect(errors).toMatchObject([{ code: 'banned', issuer: 1 }]);
});

describe('an issuer', () => {
  async function rawSocket(url) {
    const socket = new WebSocket(url).on('error', () => undefined);
    onTestFinished(() => socket.terminate());
    await once(socket, 'message');
    return socket;
  }
  async function ask(socket, frame) {
    socket.send(encodeFrame(frame));
    return decodeFrame((await once(socket, 'message'))[0]);
  }

  test('refuses a replayed or damaged request and keeps the socket', async () => {
    const { net } = await start();
    const socket = await rawSocket(net.issuer(1).node.card.url);
    const used = net.issuer(1).requests.at(-1);
    expect(await ask(socket, used)).toMatchObject({ type: 'failure', code: 'replayed' });
    expect(await ask(socket, { ...used, request: text('junk') })).toMatchObject({
      code: 'invalid-request',
    });
  });

  test('is busy for a socket that keeps too many requests open, and serves others', async () => {
    const { net, sign } = await start({ size: 2 });
    for (const relay of net.relays) relay.toIssuer = () => undefined;
    const greedy = await Promise.all([1, 2, 3, 4, 5].map(() => Committee.connect(net.file)));
    for (let k = 0; k < 130; k++) greedy[k % 5].sign({ messages }).catch(() => undefined);
    const before = net.issuer(1).requests.length;
    await vi.waitUntil(() => net.issuer(1).requests.length >= before + 130, 20_000);
    greedy.forEach((committee) => committee.close());
    for (const relay of net.relays) relay.toIssuer = (frame) => frame;

    const socket = await rawSocket(net.issuer(1).direct);
    for (const frame of net.issuer(1).requests.slice(-129)) socket.send(encodeFrame(frame));
    expect(decodeFrame((await once(socket, 'message'))[0])).toMatchObject({ code: 'busy' });
    expect(await sign()).toEqual([1, 2]);
  });

  test('closes the socket of a bad or oversized frame, and nothing else', async () => {
    const { net, sign } = await start({ size: 2 });
    const greetings = () => net.issuer(1).answers.filter(({ type }) => type === 'greeting').length;
    const before = greetings();
    const frames = [
      'text',
      text('garbage'),
      new Uint8Array(),
      new Uint8Array(MAX_WALLET_FRAME + 1),
    ];
    for (const frame of frames) {
      // Past the relay, which would not pass such a frame on.
      const socket = await rawSocket(net.issuer(1).direct);
      socket.send(frame);
      await Promise.all([once(socket, 'close').catch(() => undefined), sign()]);
      expect(socket.readyState).not.toBe(WebSocket.OPEN);
    }
    expect(greetings()).toBe(before);
  });
});

import * as digitalBazaar from '@digitalbazaar/bbs-signatures';
import { defineCredential, Verifier } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import { LEASE_BYTES } from '@quorate/sdk/internal/protocol';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { dockAccepts, nobleAccepts } from '../../sdk/test/support/bbs-plus.js';
import { newWallet, origin, show } from '../../sdk/test/support/credentials.js';
import { SUITES, text } from '../../sdk/test/support/shapes.js';
import { LoadShedder } from '../src/signing/load-shedder.js';
import { changeReplies, connect, rawSocket, reset, traffic, typesSent } from './support/masked.js';
import { startRelayedCommittee } from './support/relayed.js';

const SCHEMES = ['bbs', 'bbs-plus'];
const [header, messages] = [text('header'), ['a hidden message', 'Ada', 'London'].map(text)];
const order = { header, messages, hidden: [0], hideSignature: true };
const credentials = SCHEMES.map((scheme) =>
  defineCredential({ type: scheme, scheme, attributes: { name: 'string' } }),
);

let net;
beforeAll(async () => {
  net = await startRelayedCommittee({ credentials });
});
afterAll(() => net.close());

test.each(SUITES)("Digital Bazaar's library accepts the BBS signature: %s", async (suite) => {
  const committee = await connect(net);
  for (const hidden of [[], [0, 2]]) {
    const signed = await committee.sign({ ...order, hidden, suite });
    const theirs = { ...signed, header, messages, ciphersuite: suite };
    expect(await digitalBazaar.verifySignature(theirs)).toBe(true);
  }
});

test('noble and Dock accept the BBS+ signature', async () => {
  const committee = await connect(net);
  for (const hidden of [[], [0, 2]]) {
    const { signature, publicKey } = await committee.sign({ ...order, hidden, scheme: 'bbs-plus' });
    expect(nobleAccepts({ signature, publicKey, header, messages })).toBe(true);
    expect(await dockAccepts({ signature, publicKey, header, messages })).toBe(true);
  }
});

test.each(SCHEMES)('a wallet gets a %s credential that it can show', async (type) => {
  const [committee, wallet] = [await connect(net), await newWallet()];
  await wallet.request({ committee, type, attributes: { name: 'Ada' }, hideSignature: true });
  expect(typesSent(net)).toEqual(['offer,masked', 'offer,masked', '']);
  const verifier = new Verifier({ origin, trust: [net.file] });
  const { attributes } = await show(verifier, wallet, { type, disclose: ['name'] });
  expect(attributes).toEqual({ name: 'Ada' });
});

test.each(SCHEMES)(
  '%s takes one request after the offer, and no frame holds A, e or s',
  async (scheme) => {
    const committee = await connect(net);
    const weak = await committee.sign({ ...order, scheme, hideSignature: false });
    expect(traffic(net).includes(weak.signature.subarray(48, 80))).toBe(true);

    for (const hidden of [[], [0]]) {
      reset(net);
      const { signature } = await committee.sign({ ...order, scheme, hidden });
      expect(typesSent(net)).toEqual(['offer,masked', 'offer,masked', '']);
      expect(net.relays.map(({ answers }) => answers.length)).toEqual([2, 2, 0]);
      const parts = [signature.slice(0, 48), signature.slice(48, 80), signature.slice(80)];
      for (const part of parts.filter(({ length }) => length > 0)) {
        expect(traffic(net).includes(part)).toBe(false);
        expect(traffic(net).includes(part.reverse())).toBe(false);
      }
      expect(traffic(net).includes(messages[0])).toBe(hidden.length === 0);
    }
  },
);

test('a used offer is refused, on its own socket and on another', async () => {
  const [committee, relay] = [await connect(net), net.issuer(1)];
  await committee.sign(order);
  const used = relay.requests[1].request;
  expect(await (await rawSocket(relay)).ask('masked', used)).toMatchObject({ code: 'expired' });

  relay.toIssuer = (frame) => {
    if (frame.type === 'masked') frame.request.set(used.subarray(0, LEASE_BYTES));
    return frame;
  };
  expect((await committee.sign(order)).signers).not.toContain(1);
  expect(relay.answers.at(-1)).toMatchObject({ code: 'expired' });
});

test.each([
  ['extension', -5_000, -1_000],
  ['check value', -48, -40],
])('a wallet that cheats in its %s ends only its own request', async (_, from, to) => {
  const [cheat, honest] = [await connect(net), await connect(net)];
  for (const relay of net.relays) {
    relay.toIssuer = (frame) => {
      const { type, request } = frame;
      if (type === 'masked' && Buffer.from(request).includes('cheat')) {
        request.fill(1, from, to);
      }
      return frame;
    };
  }
  const [error, beside] = await Promise.all([
    cheat.sign({ ...order, token: 'cheat' }).catch((error) => error),
    honest.sign(order),
  ]);
  expect(error.code).toBe('invalid-request');
  expect(error.message).toMatch(/multipli/);
  expect(beside.signers).toEqual([1, 2]);
  expect((await honest.sign(order)).signers).toEqual([1, 2]);
  expect(net.relays.flatMap(({ answers }) => answers.map(({ code }) => code))).not.toContain(
    'banned',
  );
});

test.each([
  ['an offer of another version', 'offer', (reply) => (reply[LEASE_BYTES] ^= 2)],
  ['an offer without points', 'offer', (reply) => reply.fill(0xff, -64)],
  ['a wrong answer in the multiplier', 'masked', (reply) => (reply[reply.length - 1] ^= 1)],
])('an issuer that sends %s is named, and others sign', async (_, type, change) => {
  const committee = await connect(net);
  changeReplies(net.issuer(1), type, change);
  const { signers, signature, publicKey } = await committee.sign(order);
  expect(signers).toEqual([2, 3]);
  expect(await bbs.verify({ signature, publicKey, header, messages })).toBe(true);

  changeReplies(net.issuer(2), type, change);
  await expect(committee.sign(order)).rejects.toMatchObject({ code: 'no-quorum', issuers: [1, 2] });
});

test('40 calls at once each get their own signature', async () => {
  // On a slow machine, issuers would rightly be busy.
  onTestFinished(vi.spyOn(LoadShedder.prototype, 'hasRoom').mockReturnValue(true).mockRestore);
  const committee = await connect(net);
  const orders = Array.from({ length: 40 }, (_, k) => [text(`secret ${k}`)]);
  const results = await Promise.all(
    orders.map((messages) => committee.sign({ ...order, messages, timeout: 120_000 })),
  );
  for (const [k, { signature, publicKey }] of results.entries()) {
    expect(await bbs.verify({ signature, publicKey, header, messages: orders[k] })).toBe(true);
  }
  expect(net.relays.flatMap(({ answers }) => answers.filter(({ code }) => code))).toEqual([]);
});

test('hideSignature must be a boolean', async () => {
  const committee = await connect(net);
  await expect(committee.sign({ ...order, hideSignature: 'yes' })).rejects.toThrow(/hideSignature/);
  expect(typesSent(net)).toEqual(['', '', '']);
});

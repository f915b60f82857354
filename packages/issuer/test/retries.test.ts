// A signer charges before its reply leaves, so a lost reply must not cost the account twice.

import { Committee, defineCredential, memoryStore, Wallet } from '@quorate/sdk';
import { expect, onTestFinished, test, vi } from 'vitest';

import {
  resumeDraft,
  roundedExpiry,
  draftKeyOf,
  withDraft,
  withoutDraft,
} from '../../sdk/src/wallet/draft.js';
import { startRelayedCommittee } from './support/relayed.js';

const passphrase = 'a long passphrase';
const types = ['bbs', 'bbs-plus'].map((scheme) =>
  defineCredential({
    type: scheme,
    scheme,
    attributes: { name: 'string', pin: { type: 'string', hidden: true } },
  }),
);
const ADA = { name: 'Ada', pin: '1' };

async function start(limit = 1) {
  const net = await startRelayedCommittee({
    size: 2,
    credentials: types,
    policy: { signIn: ({ token }) => ({ account: token }), decide: () => true },
    quotas: { credentials: { limit }, messages: { limit } },
  });
  onTestFinished(net.close);
  const committee = await Committee.connect(net.file);
  onTestFinished(() => committee.close());
  const store = memoryStore();
  const open = async () => {
    const wallet = await Wallet.open({ passphrase, store });
    return (type, attributes = ADA) =>
      wallet.request({ committee, type, attributes, token: 'ada' });
  };
  /** Cuts the socket in place of issuer 1's next signature shares, which it has charged for. */
  const loseReplies = (count) => {
    const relay = net.issuer(1);
    const lost = [];
    relay.toWallet = (frame) => {
      const asked = relay.requests.findLast(({ id }) => id === frame.id);
      const isShare = frame.type === 'reply' && ['request', 'masked'].includes(asked?.type);
      if (!isShare || lost.length >= count) return frame;
      lost.push(frame);
      relay.cutWallets();
    };
    return lost;
  };
  return { net, committee, open, loseReplies };
}

test('the attempts of one call to sign are charged once, and another call anew', async () => {
  const { committee, loseReplies } = await start();
  for (const [token, options] of Object.entries({
    ada: { hidden: [0] },
    bob: { scheme: 'bbs-plus', hideSignature: true },
  })) {
    const sign = () => committee.sign({ messages: [new Uint8Array(1)], token, ...options });
    const lost = loseReplies(1);
    await sign();
    expect(lost).toHaveLength(1);
    await expect(sign()).rejects.toMatchObject({ code: 'refused' });
  }
});

test('a charged account gets its one credential after a restart and a refresh', async () => {
  const { net, open, loseReplies } = await start();
  const before = await open();
  loseReplies(Infinity);
  for (const type of types) await expect(before(type)).rejects.toMatchObject({ code: 'no-quorum' });
  loseReplies(0);
  await net.issuer(1).node.refresh();
  // The expiry would differ by now, were it not kept.
  await new Promise((resolve) => setTimeout(resolve, 1_100));

  const request = await open();
  const quota = { code: 'refused', message: expect.stringContaining('quota') };
  for (const type of types) {
    await expect(request(type, { ...ADA, name: 'Eve' })).rejects.toMatchObject(quota);
    await expect(request(type, { ...ADA, pin: '2' })).rejects.toMatchObject(quota);
    expect((await request(type)).attributes).toEqual(ADA);
    await expect(request(type)).rejects.toMatchObject(quota);
  }
});

test('concurrent requests from two tabs each get their own contents', async () => {
  const { open } = await start(4);
  const tabs = [await open(), await open()];
  const wanted = ['1', '2', '3', '4'].map((pin) => ({ name: 'Ada', pin }));
  const got = await Promise.all(wanted.map((each, k) => tabs[k % 2](types[0], each)));
  expect(got.map(({ attributes }) => attributes)).toEqual(wanted);
  await expect(tabs[0](types[0])).rejects.toMatchObject({ code: 'refused' });
});

test('a wrong evaluation is not tried again, in this epoch or the next', async () => {
  const { net, committee } = await start();
  const relay = net.issuer(1);
  const evaluations = () => relay.requests.filter(({ type }) => type === 'masked');
  relay.toWallet = (frame) => {
    if (frame.type !== 'reply' || frame.id !== evaluations()[0]?.id) return frame;
    relay.toWallet = (frame) => frame;
    frame.reply[frame.reply.length - 1] ^= 1;
    return frame;
  };
  const evaluation = committee.evaluate({ input: new Uint8Array(1), token: 'ada' });
  await expect(evaluation).rejects.toMatchObject({ code: 'misbehaviour' });
  await relay.node.refresh();
  await vi.waitUntil(() => committee.file.epoch > 1, { timeout: 10_000 });
  expect(evaluations()).toHaveLength(1);
});

test('a draft serves its own request, while most of its validity is left', async () => {
  const schema = { committee: 'aa', definition: { type: 'card', validFor: 1_000 } };
  const values = [Uint8Array.of(1)];
  const slot = await draftKeyOf(schema, values);
  const draft = resumeDraft({}, slot, schema, 5_000);
  const state = withDraft({}, slot, draft);
  expect(resumeDraft(state, slot, schema, 5_250)).toBe(draft);
  for (const [other, now] of [
    [slot, 5_251],
    [slot, 4_000],
    [await draftKeyOf({ ...schema, committee: 'bb' }, values), 5_000],
    [await draftKeyOf({ ...schema, definition: { type: 'pass' } }, values), 5_000],
    [await draftKeyOf(schema, [Uint8Array.of(2)]), 5_000],
  ]) {
    const fresh = resumeDraft(state, other, schema, now);
    expect(fresh.blinding).not.toBe(draft.blinding);
    expect(fresh.expires).toBe(roundedExpiry(now, 1_000));
    expect(withoutDraft(state, fresh)).toEqual(state);
  }
  expect(withoutDraft(state, draft).drafts).toEqual({});
});

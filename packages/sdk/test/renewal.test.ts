import { Committee, memoryStore } from '@quorate/sdk';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { memoryCommittee } from '../../issuer/test/support/nodes.js';
import { startRelayedCommittee } from '../../issuer/test/support/relayed.js';
import {
  ada,
  idCard,
  newWallet,
  openVault,
  passphrase,
  startIssuers,
} from './support/credentials.js';

let issuers, decide;
beforeAll(async () => {
  const policy = {
    signIn: ({ token }) => ({ account: token }),
    decide: (request) => decide(request),
  };
  issuers = await startIssuers([idCard], { policy, onError: () => undefined });
});
afterAll(() => issuers?.close());

const began = Date.now();
const dayIn = (days) => new Date(began + days * 86_400_000).toISOString().slice(0, 10);
const until = (days) => () => ({ allow: true, validUntil: dayIn(days) });
const dayOf = ({ expires }) => expires.toISOString().slice(0, 10);

async function holder(token = crypto.randomUUID()) {
  const wallet = await newWallet();
  const order = { committee: issuers.committee, type: idCard, attributes: ada, token };
  return { wallet, token, card: await wallet.request(order) };
}

test('a renewal needs only the id, keeps it, and no older backup undoes it', async () => {
  decide = until(10);
  const { wallet, token, card } = await holder();
  const before = await wallet.export();
  decide = until(20);
  const renewed = await wallet.renew(card.id, { token });
  expect([dayOf(card), dayOf(renewed)]).toEqual([dayIn(10), dayIn(20)]);
  expect(renewed).toEqual({ ...card, expires: renewed.expires });
  expect((await wallet.import(before, { passphrase })).credentials).toEqual([]);
  expect(await wallet.credentials()).toEqual([renewed]);

  const other = await newWallet();
  await other.import(before, { passphrase });
  await other.import(await wallet.export(), { passphrase });
  expect(await other.credentials()).toEqual([renewed]);
  expect(await other.renew(card.id, { token })).toHaveProperty('id', card.id);
});

test('only a renewal with a token shows issuers the epoch of an earlier request', async () => {
  const { nodes, file } = await memoryCommittee(2, { credentials: [idCard] });
  const refresh = () => Promise.all(nodes.map(({ issuer }) => issuer.refresh()));
  await refresh();
  const committee = await Committee.connect(file);
  onTestFinished(() => committee.close());
  const [wallet, signedIn, token] = [await newWallet(), await newWallet(), 'ada'];
  const { id } = await wallet.request({ committee, type: idCard, attributes: ada });
  const card = await signedIn.request({ committee, type: idCard, attributes: ada, token });
  await refresh();

  const connect = vi.spyOn(Committee, 'connect');
  onTestFinished(() => connect.mockRestore());
  await wallet.renew(id);
  await wallet.renew(id, { token });
  await wallet.renew(id, { token });
  await wallet.renew(id);
  const older = await signedIn.export();
  await signedIn.renew(card.id, { token });
  await expect(signedIn.renew(card.id)).rejects.toThrow('was requested with a token');
  const restored = await newWallet();
  for (const backup of [older, await signedIn.export(), older])
    await restored.import(backup, { passphrase });
  await restored.renew(card.id, { token });
  expect(connect.mock.calls.map(([{ epoch }]) => epoch)).toEqual([1, 1, 3, 1, 2, 3]);
});

test("a committee's file goes with its last credential", async () => {
  decide = () => true;
  const store = memoryStore();
  const wallet = await newWallet(store);
  const order = { committee: issuers.committee, type: idCard, attributes: ada, token: 'leaving' };
  const cards = [await wallet.request(order), await wallet.request(order)];
  const vault = await openVault(store);
  for (const { id, committee } of cards) {
    expect((await vault.read()).followed).toHaveProperty([committee]);
    await wallet.remove(id);
  }
  expect((await vault.read()).followed).toEqual({});
});

test('an id never comes to stand for other values', async () => {
  decide = () => true;
  const { wallet, token, card } = await holder();
  const renewed = await wallet.renew(card.id, { token, attributes: { points: 7 } });
  expect(renewed.attributes).toEqual({ ...ada, points: 7 });
  expect(renewed.id).not.toBe(card.id);
  expect(await wallet.credentials()).toEqual([renewed]);
});

test('a refusal leaves the old card, and a card that is removed meanwhile stays removed', async () => {
  decide = () => true;
  const { wallet, token, card } = await holder();
  decide = () => false;
  await expect(wallet.renew(card.id, { token })).rejects.toMatchObject({ code: 'refused' });
  expect(await wallet.credentials()).toEqual([card]);
  decide = () => wallet.remove(card.id).then(() => true);
  await expect(wallet.renew(card.id, { token })).rejects.toMatchObject({ code: 'no-credential' });
  expect(await wallet.credentials()).toEqual([]);
});

test('no day lengthens a card, and no renewal shortens one', async () => {
  decide = until(4000);
  const { wallet, token, card } = await holder();
  expect(dayOf(card) <= dayIn(367)).toBe(true);
  decide = until(2);
  expect(await wallet.renew(card.id, { token })).toEqual(card);
  expect(await wallet.credentials()).toEqual([card]);
});

test('one issuer cannot shorten a card that others sign whole, nor below their day', async () => {
  let cheat;
  for (const [days, honest] of [
    [4000, dayIn(360)],
    [30, dayIn(30)],
  ]) {
    cheat = undefined;
    decide = ({ issuer }) => until((cheat ??= issuer) === issuer ? 1 : days)();
    expect(dayOf((await holder()).card) >= honest).toBe(true);
  }
});

test('one issuer that names a day less each time is not followed', async () => {
  let cheat,
    asked = 0;
  decide = ({ issuer, expires }) => {
    asked++;
    const before = new Date(expires - 86_400_000).toISOString().slice(0, 10);
    return (cheat ??= issuer) === issuer ? { allow: true, validUntil: before } : until(30)();
  };
  expect(dayOf((await holder()).card)).toBe(dayIn(30));
  expect(asked).toBeLessThan(30);
});

test('an issuer that is needed can shorten a card, but not once another has signed and charged', async () => {
  const policy = {
    signIn: ({ token }) => ({ account: token }),
    decide: (request) => decide(request),
  };
  const pair = await startRelayedCommittee({ size: 2, credentials: [idCard], policy });
  const committee = await Committee.connect(pair.file);
  onTestFinished(() => (committee.close(), pair.close()));
  const wallet = await newWallet();
  const request = () => wallet.request({ committee, type: idCard, attributes: ada, token: 'a' });
  decide = ({ issuer }) => issuer === 1 || until(5)();
  expect(dayOf(await request())).toBe(dayIn(5));

  const asked = new Set();
  decide = ({ expires }) => asked.add(expires.getTime()).size > 0;
  const reason = `It can be valid until ${dayIn(1)} at most.`;
  pair.issuer(2).toWallet = (frame) =>
    frame.type === 'reply'
      ? { type: 'failure', id: frame.id, code: 'refused', reason, blamed: [] }
      : frame;
  await expect(request()).rejects.toMatchObject({ code: 'no-quorum' });
  expect(asked.size).toBe(1);

  // It names a new day in each call, and withholds each reply. The account is charged for one of them.
  let days = 9;
  asked.clear();
  decide = ({ issuer, expires }) =>
    issuer === 1 ||
    (expires > new Date(dayIn(days + 1)) ? until(days)() : asked.add(expires.getTime()).size > 0);
  pair.issuer(2).toWallet = (frame) =>
    frame.type === 'reply' ? { ...frame, reply: frame.reply.subarray(1) } : frame;
  for (; days > 6; days--) await expect(request()).rejects.toMatchObject({ code: 'no-quorum' });
  expect(asked.size).toBe(1);
});

test.each([new Date(), '2031-13-01', 5])(
  'nothing is signed under validUntil: %j',
  async (validUntil) => {
    decide = () => ({ allow: true, validUntil });
    await expect(holder()).rejects.toMatchObject({ code: 'no-quorum' });
  },
);

test('a token function is called once for each issuer, in turn', async () => {
  decide = until(3);
  const calls = [];
  await holder(async (issuer) => {
    calls.push(`start ${issuer}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
    calls.push(`end ${issuer}`);
    return 'in turn';
  });
  const order = calls.filter((_, k) => k % 2 === 0).map((call) => call.slice(-1));
  expect(calls).toEqual(order.flatMap((issuer) => [`start ${issuer}`, `end ${issuer}`]));
  expect(order.sort()).toEqual(['1', '2', '3']);
});

// A wallet keeps up with a committee that refreshes and reshares.

import { Committee, defineCredential, memoryStore, Wallet } from '@quorate/sdk';
import { encodeCommitteeFile } from '@quorate/sdk/internal/protocol';
import { credentials as wasm } from '@quorate/sdk/internal/runtime';
import { Reader, Writer } from '@quorate/sdk/internal/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';

import { allLinked, cardsOf, durableCommittee, durableNode } from './support/nodes.js';
import { startRelayedCommittee } from './support/relayed.js';

/** The id of the frames with which nodes ask each other for certificates, through the same relays. */
const NODE_ID = 0;
const messages = [new Uint8Array([1])];
const page = (certificates) => new Writer().list(certificates, (w, each) => w.bytes(each)).finish();

async function connect(file, options = {}) {
  const committee = await Committee.connect(file, options);
  onTestFinished(() => committee.close());
  return committee;
}

async function relayed(options = {}) {
  const net = await startRelayedCommittee(options);
  onTestFinished(net.close);
  const refresh = async () => {
    const file = await net.issuer(1).node.refresh();
    await allLinked(
      net.relays.map(({ node }) => ({ issuer: node })),
      file.epoch,
    );
    return file;
  };
  return { ...net, refresh };
}

/** Passes an issuer's greetings and pages of certificates through these functions. */
function rewrite(relay, greeting, certificates = (same) => same) {
  relay.toWallet = (frame) => {
    if (frame.type === 'greeting') return { ...frame, ...greeting(frame) };
    const asked = relay.requests.findLast(({ id }) => id === frame.id);
    if (frame.type !== 'reply' || asked?.type !== 'certificates') return frame;
    const changed = certificates(Reader.whole(frame.reply, (r) => r.list(64, () => r.bytes())));
    return changed && { ...frame, reply: page(changed) };
  };
}

test('requests succeed all through refreshes, and the app hears of each file', async () => {
  const net = await relayed({ size: 2 });
  const onUpdate = vi.fn(() => Promise.reject(new Error('The disk is full.')));
  const committee = await connect(net.file, { onUpdate });
  let refreshing = true;
  const signing = [false, false, true].map(async (hideSignature) => {
    while (refreshing) await committee.sign({ messages, hideSignature });
  });
  const refreshes = async () => [await net.refresh(), await net.refresh()];
  const [files] = await Promise.all([refreshes().finally(() => (refreshing = false)), ...signing]);
  await committee.sign({ messages });
  expect(onUpdate.mock.calls).toEqual(files.map((file) => [file]));
  expect(committee.file).toEqual(files[1]);
});

test('a request in progress restarts on a new roster, with its questions and a new enrolment', async () => {
  const type = defineCredential({
    type: 'card',
    attributes: { age: { type: 'integer', hidden: true } },
  });
  const seen = [];
  const policy = {
    signIn: ({ token }) => ({ account: token }),
    decide: ({ issuer, predicates }) => seen.push([issuer, 'age' in predicates]) > 0,
  };
  const credentials = [type];
  const { nodes, file } = await durableCommittee({ size: 2, credentials, policy });
  const committee = await connect(file);
  const wallet = await Wallet.open({ passphrase: 'a long passphrase', store: memoryStore() });
  const options = { committee, type, attributes: { age: 30 }, timeout: 60_000 };
  await wallet.request({ ...options, token: 'ada' });

  const request = wallet.request({
    ...options,
    show: { 1: { prove: { age: { min: 18 } } } },
    token: () => (committee.file.epoch > 1 ? 'ada' : new Promise(() => undefined)),
  });
  const members = [await durableNode({ policy }), nodes[1], nodes[0]];
  const terms = { parent: file, dealers: [1, 2], threshold: 3, issuers: cardsOf(members) };
  seen.length = 0;
  await Promise.all([
    request,
    ...members.map(({ issuer }) => issuer.reshare({ ...terms, credentials })),
  ]);
  expect(committee.file.threshold).toBe(3);
  // Each issuer is asked before the enrolment, and again after it.
  expect(seen.sort()).toEqual([1, 1, 2, 2, 3, 3].map((issuer) => [issuer, issuer === 3]));
});

test('one old address is enough, though its issuer signs no more', async () => {
  const { nodes, file } = await durableCommittee({ size: 2 });
  const members = [await durableNode(), await durableNode()];
  const terms = { parent: file, dealers: [1, 2], threshold: 2, issuers: cardsOf(members) };
  const [newest] = await Promise.all(
    [...members, ...nodes].map(({ issuer }) => issuer.reshare(terms)),
  );
  await nodes[0].stop();
  const committee = await connect(file);
  expect(committee.file).toEqual(newest);
  expect((await committee.sign({ messages })).signers).toEqual([1, 2]);
});

test('an issuer with a false, short or stalled chain holds nobody up', async () => {
  const net = await relayed();
  const [, newest] = [await net.refresh(), await net.refresh()];
  const invented = await encodeCommitteeFile(wasm, { ...newest, epoch: 99 });
  const last = await encodeCommitteeFile(wasm, newest);
  const relay = net.issuer(1);
  for (const certificates of [
    () => [invented],
    (real) => [...real, invented],
    (real) => (real.length === 2 ? real.slice(0, 1) : []),
    () => [last],
    () => undefined,
  ]) {
    rewrite(relay, () => ({ epoch: 99 }), certificates);
    relay.requests.length = 0;
    const committee = await connect(net.file, { timeout: 8_000 });
    expect((await committee.sign({ messages, timeout: 8_000 })).signers).toEqual([2, 3]);
    expect(committee.file).toEqual(newest);
    expect(relay.requests.filter(({ id }) => id !== NODE_ID).length).toBeLessThan(12);
    committee.close();
  }
});

test('a renewal without a token asks for certificates as a newcomer does', async () => {
  const type = defineCredential({ type: 'card', attributes: { name: 'string' } });
  const net = await relayed({ size: 2, credentials: [type] });
  const wallet = await Wallet.open({ passphrase: 'correct horse', store: memoryStore() });
  for (let count = 0; count < 2; count++) await net.refresh();
  const committee = await connect(net.file);
  const { id } = await wallet.request({ committee, type, attributes: { name: 'Ada' } });
  committee.close();
  for (const isRefreshed of [false, true]) {
    if (isRefreshed) await net.refresh();
    for (const relay of net.relays) relay.requests.length = 0;
    await wallet.renew(id);
    const firsts = net.relays.flatMap(({ requests }) =>
      requests.filter((frame) => frame.id !== NODE_ID && frame.type === 'certificates').slice(0, 1),
    );
    const starts = firsts.map(({ request }) => Reader.whole(request, (reader) => reader.u32()));
    expect(new Set(starts)).toEqual(new Set([net.file.epoch]));
  }
});

test('connections from an old file check each later certificate once between them', async () => {
  const net = await relayed({ size: 2 });
  for (let count = 0; count < 2; count++) await net.refresh();
  const call = vi.spyOn(wasm, 'call');
  onTestFinished(() => call.mockRestore());
  /** Of this many connections at once, all of which must reach `newest`. */
  async function workOf(count, newest) {
    call.mockClear();
    for (const relay of net.relays) relay.requests.length = 0;
    const onUpdate = vi.fn();
    const all = await Promise.all(
      Array.from({ length: count }, () => connect(net.file, { onUpdate })),
    );
    await all[0].sign({ messages });
    for (const committee of all) committee.close();
    expect(onUpdate.mock.calls).toEqual(all.map(() => [newest]));
    const requests = net.relays.flatMap(({ requests }) => requests);
    return {
      checks: call.mock.calls.filter(([name]) => name === 'certificateCheck').length,
      fetches: requests.some(({ id, type }) => id !== NODE_ID && type === 'certificates'),
    };
  }
  const fourth = await net.refresh();
  expect(await workOf(3, fourth)).toEqual({ checks: 3, fetches: true });
  expect(await workOf(1, fourth)).toEqual({ checks: 0, fetches: false });
  expect(await workOf(1, await net.refresh())).toEqual({ checks: 1, fetches: true });
});

test("what is known of one committee's epochs leads no other's wallet there", async () => {
  const [ahead, other] = [await relayed({ size: 2 }), await relayed({ size: 2 })];
  const { epoch } = await ahead.refresh();
  expect((await connect(ahead.file)).file.epoch).toBe(epoch);
  for (const relay of other.relays) rewrite(relay, () => ({ epoch }));
  const onUpdate = vi.fn();
  await expect(connect(other.file, { onUpdate })).rejects.toMatchObject({
    code: 'invalid-committee',
  });
  expect(onUpdate).not.toHaveBeenCalled();
});

test('an invented epoch changes nothing, even if every issuer offers it', async () => {
  const net = await relayed({ size: 2 });
  const invented = await encodeCommitteeFile(wasm, { ...(await net.refresh()), epoch: 99 });
  for (const relay of net.relays)
    rewrite(
      relay,
      () => ({ epoch: 99 }),
      (real) => (real.length > 0 ? [invented] : []),
    );
  const onUpdate = vi.fn();
  await expect(connect(net.file, { onUpdate })).rejects.toMatchObject({
    code: 'invalid-committee',
    issuers: [1, 2],
  });
  expect(onUpdate).not.toHaveBeenCalled();
});

test('an issuer that lags by moments is waited for, and one that stays behind is named', async () => {
  const net = await relayed({ size: 2 });
  const file = await net.refresh();
  const lags = [{ epoch: 1 }, { issuer: 0 }, { epoch: 1 }, { issuer: 0 }];
  rewrite(net.issuer(2), () => lags.shift());
  const committee = await connect(file);
  expect(lags).toEqual([]);

  const excuses = [
    { code: 'invalid-committee', blamed: [] },
    { code: 'unreachable', blamed: [1] },
  ];
  net.issuer(2).toWallet = (frame) =>
    excuses.length > 0 && frame.id > NODE_ID
      ? { type: 'failure', id: frame.id, reason: '', ...excuses.shift() }
      : frame;
  await committee.sign({ messages });
  expect(excuses).toEqual([]);

  rewrite(net.issuer(2), () => ({ epoch: 1 }));
  await expect(connect(file, { timeout: 1_500 })).rejects.toMatchObject({
    code: 'invalid-committee',
    issuers: [2],
  });
});

// How operators' approvals become orders, and how orders outlast outages, resharings and restores.

import { rmSync } from 'node:fs';

import { expect, test } from 'vitest';

import { DAY, newWallet, refusal } from '../../sdk/test/support/credentials.js';
import { GRACE } from '../src/publishing/merges.js';
import { backUp, restore } from '../src/store/backup.js';
import { addOrders, readStanding } from '../src/store/revocations.js';
import { card, policy, requester, reshare } from './support/accounts.js';
import { allLinked, cardsOf, durableCommittee, until } from './support/nodes.js';
import {
  allDone,
  now,
  published,
  revocableCommittee,
  skip,
  stateOf,
  verdict,
  wholeKey,
} from './support/revocation.js';

// Here a node that is down stays down. The fault tests keep the real wait.
GRACE.redial = 500;

const each = (nodes, act) => Promise.all(nodes.map(({ issuer }) => act(issuer)));
const standing = (node, account) =>
  node.store((store) => store.read((sql) => readStanding(sql, account)));
const give = (node, orders) => node.store((store) => store.write((sql) => addOrders(sql, orders)));
const waitingOf = async ({ issuer }) =>
  (await issuer.revocations()).filter(({ state }) => state === 'waiting');

test('t − 1 approvals do nothing, the next one does it, and a late one is refused', async () => {
  const { nodes, file, holder } = await revocableCommittee({ threshold: 3, size: 4 });
  const [a, b, c, late] = nodes;
  const wallet = await holder('ada');
  expect(await a.issuer.reset('ada')).toEqual({ generation: 0, warnings: [] });
  await b.issuer.reset('ada');
  // An approval of another kind, or for another account, is none for this one.
  await c.issuer.revoke('ada');
  expect((await late.issuer.reset('Ada')).warnings).toEqual([expect.stringMatching(/never seen/)]);
  await until(
    async () => (await waitingOf(late)).flatMap(({ approvals }) => approvals).length === 4,
  );
  expect(await late.issuer.revocations({ account: 'ada' })).toEqual(
    expect.arrayContaining([
      { account: 'ada', kind: 'reset', generation: 0, state: 'waiting', approvals: [1, 2] },
      { account: 'ada', kind: 'revoke', generation: 0, state: 'waiting', approvals: [3] },
    ]),
  );
  expect(await verdict(file, wallet)).toBe('passes');

  expect((await refusal(c.issuer.reset('ada'), 'invalid-argument')).message).toMatch(/Withdraw/);
  expect([await c.issuer.withdrawApproval('ada'), await c.issuer.withdrawApproval('ada')]).toEqual([
    true,
    false,
  ]);
  await c.issuer.reset('ada');
  await allDone(nodes, 'ada');
  expect(await verdict(file, wallet)).toBe('revoked');

  expect((await refusal(late.issuer.reset('ada'), 'invalid-argument')).message).toMatch(/--again/);
  expect((await late.issuer.reset('ada', { again: true })).generation).toBe(1);
  const events = await a.store(async (store) =>
    (await store.audit(0, 100)).map(({ event }) => event),
  );
  expect([...new Set(events)].slice(-3)).toEqual(['reset-approved', 'order-signed', 'reset']);
});

test('a late approval is refused after a resharing has added a type that lasts longer', async () => {
  const { nodes, file } = await revocableCommittee();
  await each(nodes.slice(0, 2), (issuer) => issuer.reset('ada'));
  await allDone(nodes, 'ada');
  const credentials = [...file.credentials, { ...card, type: 'long', validFor: 1000 * DAY }];
  await each(nodes, (issuer) => issuer.reshare({ credentials }));
  expect((await refusal(nodes[2].issuer.reset('ada'), 'invalid-argument')).message).toMatch(
    /--again/,
  );
});

test('an approval lapses after a week, and when an order of the other kind comes first', async () => {
  const { nodes } = await revocableCommittee();
  const [a, b, c] = nodes;
  await c.issuer.revoke('raced');
  await each([a, b], (issuer) => issuer.reset('raced'));
  await until(async () => (await stateOf(c, 'raced')) === 'lapsed,done');

  await a.issuer.revoke('slow');
  await until(async () => (await stateOf(b, 'slow')) === 'waiting');
  skip(7 * DAY + 1);
  await until(() =>
    nodes.every(({ issuer }) => issuer.status().revocation.head > Date.now() - 60_000),
  );
  await allLinked(nodes, 1);
  await b.issuer.revoke('slow');
  await each([a, c], (issuer) => issuer.revoke('after'));
  await allDone(nodes, 'after');
  expect(await standing(b, 'slow')).toEqual({ generation: 0, isBarred: false });
});

test('an old order that was held back neither passes for a new one nor stands in its way', async () => {
  const { nodes, file, holder } = await revocableCommittee({ size: 2 });
  const [[a, b], wallet, key] = [nodes, await holder('ada'), await wholeKey(nodes)];
  await a.issuer.revoke('ada');
  await give(b, [await key.order({ account: 'ada', end: now() - DAY })]);
  await until(async () => (await stateOf(a, 'ada')) === 'lapsed,done');
  expect(await verdict(file, wallet)).toBe('passes');
  await each(nodes, (issuer) => issuer.revoke('ada'));
  await allDone(nodes, 'ada', 2);
  expect(await verdict(file, wallet)).toBe('revoked');
});

test('a bar that raced a reset also ends the cards that came between', async () => {
  const { nodes, file, holder, request } = await revocableCommittee();
  const [first, key] = [await holder('ada'), await wholeKey(nodes)];
  await each(nodes.slice(0, 2), (issuer) => issuer.reset('ada'));
  await allDone(nodes, 'ada');
  const second = await holder('ada');
  expect(await verdict(file, second)).toBe('passes');
  await give(nodes[2], [await key.order({ account: 'ada', generation: 0, bar: true })]);
  await allDone(nodes, 'ada', 2);
  expect([await verdict(file, first), await verdict(file, second)]).toEqual(['revoked', 'revoked']);
  await refusal(request(second), 'refused');
});

test('halves that each signed orders merge, and so does a node that was down', async () => {
  const { nodes, file, holder } = await revocableCommittee({ size: 4 });
  const [left, right] = [nodes.slice(0, 2), nodes.slice(2)];
  const wallets = [await holder('left'), await holder('right'), await holder('neither')];
  await Promise.all(right.map((node) => node.stop()));
  await each(left, (issuer) => issuer.revoke('left'));
  await allDone(left, 'left');
  // More than one message holds, with several ends.
  const key = await wholeKey(left);
  const many = Array.from({ length: 90 }, (_, k) =>
    key.order({ account: `${k}`, end: now() + DAY + (k % 2) }),
  );
  await give(left[0], await Promise.all(many));
  await allDone(left, '89');
  await Promise.all(left.map((node) => node.stop()));
  await Promise.all(right.map((node) => node.start()));
  await each(right, (issuer) => issuer.revoke('right'));
  await allDone(right, 'right');
  await Promise.all(left.map((node) => node.start()));
  for (const account of ['left', 'right', '0']) await allDone(nodes, account);
  for (const node of nodes) expect((await published(node)).listed).toBe(92);
  expect(await Promise.all(wallets.map((each) => verdict(file, each)))).toEqual([
    'revoked',
    'revoked',
    'passes',
  ]);
});

test('a listing ends, and the old handle still gets no card', async () => {
  const short = { ...card, validFor: DAY };
  const { nodes, file } = await durableCommittee({ credentials: [short], policy });
  const request = (wallet, token) => requester(file)(wallet, 'Ada', { type: short, token });
  const [lost, fresh] = [await newWallet(), await newWallet()];
  await request(lost, 'ada');
  await each(nodes.slice(1), (issuer) => issuer.reset('ada'));
  await each(nodes.slice(1), (issuer) => issuer.revoke('eve'));
  await allDone(nodes, 'ada');
  await allDone(nodes, 'eve');
  skip(29 * DAY);
  await request(fresh, 'ada');
  await until(async () => (await published(nodes[0])).time > now() - 60);
  expect((await published(nodes[0])).listed).toBe(2);
  skip(2 * DAY + 1);
  await until(async () => (await published(nodes[0])).listed === 0);
  expect((await refusal(request(lost, 'ada'), 'refused')).message).toMatch(/another wallet/);
  expect((await refusal(request(lost, 'eve'), 'refused')).message).toMatch(/revoked/);
});

test('orders, handles and bindings pass to all new members, and to a new version', async () => {
  const { nodes: old, file: parent, holder } = await revocableCommittee();
  const [eve, bob, lost] = [await holder('eve'), await holder('bob'), await holder('ada')];
  await each(old.slice(1), (issuer) => Promise.all([issuer.revoke('eve'), issuer.reset('ada')]));
  await allDone(old, 'eve');
  await allDone(old, 'ada');
  const ada = await holder('ada');
  const { nodes, file } = await reshare(parent, old, [{ policy }, { policy }]);
  await Promise.all(old.map((node) => node.stop()));
  const verdicts = await Promise.all([eve, bob, lost, ada].map((wallet) => verdict(file, wallet)));
  expect(verdicts).toEqual(['revoked', 'passes', 'revoked', 'passes']);
  await refusal(requester(file)(lost), 'refused');

  const second = { ...card, version: 2, validFor: 30 * DAY };
  const fixed = each(nodes, (issuer) =>
    issuer.reshare({ credentials: [{ ...second, revocable: false }] }),
  );
  expect((await refusal(fixed, 'invalid-argument')).message).toMatch(/needs a new name/);
  const [next] = await each(nodes, (issuer) => issuer.reshare({ credentials: [second] }));
  expect(next.credentials).toMatchObject([{ version: 2, revocable: true }]);
  const asked = requester(next)(eve, 'Ada', { type: second, token: 'eve' });
  expect((await refusal(asked, 'refused')).message).toMatch(/revoked/);
  await requester(next)(bob, 'Ada', { type: second, token: 'bob' });
  await each(nodes, (issuer) => issuer.revoke('bob'));
  await allDone(nodes, 'bob');
  expect(await verdict(next, bob)).toBe('revoked');
  expect((await bob.credentials()).map(({ revoked }) => revoked)).toEqual([true, true]);
});

test('a type becomes revocable only under a new name, and stays so when it is removed', async () => {
  const fixed = { ...card, revocable: false };
  const { nodes, file: first } = await durableCommittee({ size: 2, credentials: [fixed], policy });
  const wallet = await newWallet();
  await requester(first)(wallet);
  const flipped = each(nodes, (issuer) =>
    issuer.reshare({ credentials: [{ ...card, revocable: true }] }),
  );
  await refusal(flipped, 'invalid-argument');

  const pass = { ...card, type: 'pass' };
  const [both] = await each(nodes, (issuer) => issuer.reshare({ credentials: [card, pass] }));
  expect(both.credentials.map(({ revocable }) => revocable)).toEqual([undefined, true]);
  // Its certificate has no handle, so the wallet enrols again.
  await requester(both)(wallet, 'Ada', { type: pass });
  await each(nodes, (issuer) => issuer.reshare({ credentials: [card] }));
  const [{ warnings }] = await each(nodes, (issuer) => issuer.revoke('ada'));
  expect(warnings).toEqual([expect.stringMatching(/^Cards of card are not revocable/)]);
  await allDone(nodes, 'ada');
  expect([await verdict(both, wallet), await verdict(both, wallet, 'pass')]).toEqual([
    'passes',
    'revoked',
  ]);
});

test('a node without signIn neither signs nor takes on a revocable type', async () => {
  const { nodes, request } = await revocableCommittee({ size: 2 });
  for (const node of nodes) await node.stop().then(() => node.start({ policy: 'open' }));
  await allLinked(nodes, 1);
  expect(nodes[0].issuer.status().refusals).toEqual([expect.stringMatching(/policy with signIn/)]);
  expect((await refusal(request(await newWallet()), 'refused')).message).toMatch(
    /policy with signIn/,
  );
  expect((await refusal(nodes[0].issuer.reshare({}), 'invalid-argument')).message).toMatch(
    /signIn/,
  );
});

test('a restored node signs nothing until it has heard from every member, or its operator waives that', async () => {
  const { nodes, holder, request } = await revocableCommittee();
  const [a, b, c] = nodes;
  const [eve, bob] = [await holder('eve'), await holder('bob')];
  await each([a, b], (issuer) => issuer.revoke('early'));
  await allDone(nodes, 'early');
  const backup = await backUp(a.storage);
  await b.stop();
  await each([a, c], (issuer) => issuer.revoke('eve'));
  await allDone([a, c], 'eve');
  await c.stop();
  const restoreA = async () => {
    await a.stop();
    for (const suffix of ['', '-wal', '-shm']) rmSync(a.storage.database + suffix, { force: true });
    await restore(a.storage, backup);
    await a.start();
  };

  // Now the two that are up have both missed the order.
  await restoreA();
  await b.start();
  await until(() => a.issuer.status().links[0].state === 'up');
  expect(a.issuer.status()).toMatchObject({
    ready: false,
    refusals: [expect.stringMatching(/restored/)],
  });
  expect((await standing(a, 'early')).isBarred).toBe(true);
  const without = { issuers: cardsOf([a, b]), dealers: [1, 2] };
  for (const attempt of [() => a.issuer.reset('bob'), () => a.issuer.reshare(without)])
    expect((await refusal(attempt, 'invalid-argument')).message).toMatch(/restored/);
  await refusal(request(eve, 'Ada', { token: 'eve', timeout: 4500 }), 'no-quorum');
  await c.start();
  await allLinked(nodes, 1);
  await allDone(nodes, 'eve');
  expect(await a.issuer.waiveMerge()).toBe(false);

  await c.stop();
  await restoreA();
  expect(await a.issuer.waiveMerge()).toBe(true);
  await request(bob, 'Ada', { token: 'bob' });
});

test('a node that was offline for a week waits likewise, and one that stayed in touch does not', async () => {
  const { nodes } = await revocableCommittee({ size: 4 });
  const [a, b, away, gone] = nodes;
  await Promise.all([away.stop(), gone.stop()]);
  for (let days = 0; days < 8; days += 4) {
    skip(4 * DAY);
    // A new channel is merged at once.
    await b.stop().then(() => b.start());
    await until(async () => (await published(a)).time > now() - 60 && b.issuer.status().ready);
  }
  await away.start();
  await until(() => away.issuer.status().links[1].state === 'up');
  expect([a, b, away].map(({ issuer }) => issuer.status().refusals.length)).toEqual([0, 0, 1]);
  await gone.start();
  await allLinked(nodes, 1);
});

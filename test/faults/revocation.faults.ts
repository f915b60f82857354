import { setTimeout as sleep } from 'node:timers/promises';

import { expect, test } from 'vitest';

import { CARD, newHolder, newVerifier } from './support/cards.js';
import { allLinked, callAll, generateKeys, startNodes } from './support/cluster.js';
import { crashAtEachPoint } from './support/crashes.js';
import { isShort, seeded } from './support/form.mjs';
import { crashOrderAtEachPoint } from './support/order-crashes.js';
import { allDone, allServeHeads, expectInForce, prepareOrder, watching } from './support/orders.js';

const KINDS = ['revoke', 'reset'];
const APPROVING = ['write approvals #1', 'send approvals #1', 'send approvals #2'];
const SIGNING_ONCE = ['send signing #1', 'send signing #2'];
const SIGNING_TWICE = [...SIGNING_ONCE, 'send signing #3', 'send signing #4'];
const STORING = ['write revocations #1', 'send new-orders #1', 'send new-orders #2'];
/** The first write of a list is for the old head, once the order is stored. */
const PUBLISHING = [
  'write head #1',
  'send head #1',
  'send head #2',
  'write lists #1',
  'write lists #2',
];
const EVERY_NODE = [...STORING, ...PUBLISHING];

/** The victim approves last, so that the order is under way as soon as its peers hear of that. */
const ROLES = [
  {
    name: 'the node that asks',
    cast: ([asker, signer]) => ({ victim: asker, approvers: [signer, asker] }),
    expected: [...APPROVING, ...SIGNING_TWICE, 'send sign #1', 'send sign #2', ...EVERY_NODE],
  },
  {
    name: 'the other signer',
    cast: ([asker, signer]) => ({ victim: signer, approvers: [asker, signer] }),
    expected: [...APPROVING, ...SIGNING_TWICE, 'send reply #1', 'send reply #2', ...EVERY_NODE],
  },
  {
    name: 'a node that has not approved, but signs the head',
    cast: ([asker, signer, third]) => ({ victim: signer, approvers: [third, asker] }),
    expected: [...SIGNING_ONCE, 'send reply #1', ...EVERY_NODE],
  },
];

const startWithAccounts = (count) =>
  startNodes(count, () => ({ accounts: true, env: { FAULTS_ORDERS: '1' } }));

async function formCommittee(nodes) {
  const file = await generateKeys(nodes, [CARD]);
  await allLinked(nodes);
  await allServeHeads(nodes);
  return { nodes, file, verifier: newVerifier(file), other: await newHolder(file, 'other') };
}

async function giveOrder(approvers, order) {
  await callAll(approvers, order.kind, order.account);
  await allDone(approvers, order);
}

test('an order survives kill -9 of any node', async () => {
  const cluster = await formCommittee(await startWithAccounts(3));
  const first = seeded('kinds of order').below(2);
  for (const [k, role] of ROLES.entries())
    for (const kind of isShort ? [KINDS[(first + k) % 2]] : KINDS)
      await crashOrderAtEachPoint(cluster, kind, role);
});

test('nodes that were down learn of the orders given meanwhile', async () => {
  const nodes = await startWithAccounts(4);
  const cluster = await formCommittee(nodes);
  const [present, absent] = [nodes.slice(0, 2), nodes.slice(2)];
  const bar = await prepareOrder(cluster, 'revoke', 'leaver');
  const reset = await prepareOrder(cluster, 'reset', 'loser of a phone');
  await Promise.all(absent.map((node) => node.kill()));
  await giveOrder(present, bar);
  await giveOrder(present, reset);

  await watching(nodes, bar, async () => {
    await Promise.all(absent.map((node) => node.start()));
    for (const order of [bar, reset]) await allDone(nodes, order);
  });
  await allLinked(nodes);
  await expectInForce(cluster, reset);
  // Those that missed the bar now uphold it alone.
  await Promise.all(present.map((node) => node.kill()));
  await expectInForce({ ...cluster, nodes: absent, verifier: newVerifier(cluster.file) }, bar);
});

/** A head is renewed after 10 minutes, and a peer takes up to 2 seconds to dial again. */
const [LONG_OUTAGE, REDIAL] = [660_000, 2_000];

test.skipIf(isShort)(
  't nodes that return sign no head before their peers can reach them',
  async () => {
    const nodes = await startWithAccounts(4);
    const cluster = await formCommittee(nodes);
    const [present, absent] = [nodes.slice(0, 2), nodes.slice(2)];
    const headTimes = async () =>
      (await callAll(absent, 'status')).map(({ revocation }) => revocation.head);
    const bar = await prepareOrder(cluster, 'revoke', 'leaver');
    await Promise.all(absent.map((node) => node.kill()));
    await giveOrder(present, bar);
    await Promise.all(present.map((node) => node.kill()));

    for (const node of nodes) node.env.FAULTS_CLOCK_LEAD = `${LONG_OUTAGE}`;
    await Promise.all(absent.map((node) => node.start()));
    await sleep(REDIAL);
    // Such a head would be the newest, so every node and verifier would take it, and drop the bar.
    for (const time of await headTimes()) expect(time).toBeLessThan(Date.now() + LONG_OUTAGE / 2);
    await Promise.all(present.map((node) => node.start()));
    await allDone(nodes, bar);
  },
);

/** The other points of a resharing have their own test. A short run takes one that is sure to come. */
function handoverPoints(role, trace) {
  const points = trace.filter((point) =>
    /^send handover|^write (committee|shares|counts|revocations|certificates)/.test(point),
  );
  expect(points).toContain('send handover answer #1');
  const sure = points.filter((point) => /(handover.*|counts|revocations) #1$/.test(point));
  return isShort ? [seeded(role).pick(sure)] : points;
}

const HANDOVERS = [
  ['a dealer', 0],
  ['a newcomer', 2],
];

test.each(isShort ? [seeded('handover').pick(HANDOVERS)] : HANDOVERS)(
  'a bar outlasts a resharing to new members, with kill -9 of %s',
  async (role, index) => {
    const nodes = await startWithAccounts(4);
    const [dealers, members] = [nodes.slice(0, 2), nodes.slice(2)];
    const cluster = await formCommittee(dealers);
    const bar = await prepareOrder(cluster, 'revoke', 'leaver');
    await giveOrder(dealers, bar);
    const parent = cluster.file;

    await crashAtEachPoint(`handover, ${role}`, {
      nodes,
      members,
      callers: nodes,
      victim: nodes[index],
      command: 'reshare',
      terms: { parent, dealers: [1, 2], threshold: 2, issuers: await callAll(members, 'card') },
      parent,
      choose: (trace) => handoverPoints(role, trace),
      async check() {
        await allDone(members, bar);
        const file = await members[0].call('file');
        await expectInForce({ ...cluster, nodes: members, file, verifier: newVerifier(file) }, bar);
      },
    });
  },
);

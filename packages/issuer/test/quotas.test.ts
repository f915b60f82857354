import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { followerOf } from '../../sdk/src/committee/committee.js';
import { newWallet, refusal } from '../../sdk/test/support/credentials.js';
import { ownPending, sharedPending } from '../src/records/pending.js';
import { Usage } from '../src/records/usage.js';
import { keysOf } from '../src/store/charges.js';
import { copyCharges, readMeter } from '../src/store/meters.js';
import { openStore } from '../src/store/store.js';
import { card, connect, policy, requester, reshare } from './support/accounts.js';
import { allLinked, durableCommittee, until } from './support/nodes.js';
import { startRelayedCommittee } from './support/relayed.js';

const rules = { policy, quotas: { credentials: { limit: 5 }, messages: { limit: 5 } } };

let wallet;
beforeAll(async () => void (wallet = await newWallet()));

/** A connection that has reached these issuers, and keeps to them once it reaches the others. */
async function through({ file, relays }, signers) {
  for (const [k, relay] of relays.entries())
    relay.toWallet = (frame) => (signers.includes(k + 1) ? frame : undefined);
  const committee = await connect(file);
  const others = relays.map((_, k) => k + 1).filter((issuer) => !signers.includes(issuer));
  followerOf(committee).issuers.suspicion.add(others, 1000);
  return committee;
}

describe.each([
  [
    3,
    [
      [1, 2],
      [2, 3],
      [1, 3],
    ],
  ],
  [
    4,
    [
      [1, 2],
      [3, 4],
    ],
  ],
])('5 means 5 in 2 of %i, whichever issuers a wallet picks', (size, sets) => {
  async function start() {
    const net = await startRelayedCommittee({ size, ...rules });
    onTestFinished(net.close);
    const committees = [];
    for (const signers of sets) committees.push(await through(net, signers));
    for (const relay of net.relays) relay.toWallet = (frame) => frame;
    return (k) =>
      committees[k % sets.length].sign({ messages: [Uint8Array.of(k)], token: 'ada' }).then(
        ({ signers }) => (expect(signers).toEqual(sets[k % sets.length]), 'signed'),
        ({ code }) => code,
      );
  }
  const expected = [...Array(7).fill('refused'), ...Array(5).fill('signed')];

  test('in turn', async () => {
    const [sign, outcomes] = [await start(), []];
    for (const k of expected.keys()) outcomes.unshift(await sign(k));
    expect(outcomes).toEqual(expected);
  });

  test('all at once', async () => {
    const sign = await start();
    expect((await Promise.all(expected.map((_, k) => sign(k)))).sort()).toEqual(expected);
  });
});

test('the count outlasts the replacement of every member at once', async () => {
  const first = await durableCommittee({ size: 2, credentials: [card], ...rules });
  for (const name of ['a', 'b', 'c']) await requester(first.file)(wallet, name);
  const { file } = await reshare(first.file, first.nodes, [rules, rules, rules]);
  const request = requester(file);
  for (const name of ['d', 'e']) await request(wallet, name);
  expect((await refusal(request(wallet, 'f'), 'refused')).message).toMatch(/quota/);
});

test('members that were down count what they missed', async () => {
  const { nodes, file } = await durableCommittee({ size: 4, ...rules });
  const sign = async (k) =>
    (await connect(file)).sign({ messages: [Uint8Array.of(k)], token: 'ada' });
  for (const node of nodes.slice(0, 2)) await node.stop();
  for (const k of [1, 2, 3, 4, 5]) await sign(k);
  for (const node of nodes.slice(0, 2)) await node.start();
  await allLinked(nodes, 1);
  await refusal(sign(6), 'refused');
});

describe("the other members' word", () => {
  const charge = { account: 'ada', kind: 'messages', ticket: 'f', quota: { limit: 1 } };
  const { meter } = keysOf(charge);
  const debit = (ticket, time = 1, expires = 2 ** 52) => ({ meter, ticket, time, expires });

  const peers = (answers, missing = 0) => ({
    askAll: async (question) => (Array.isArray(answers) ? answers : answers(question)),
    countMissing: () => missing,
  });

  async function hearing(answers, missing = 0) {
    const store = await openStore();
    onTestFinished(() => store.close());
    const usage = new Usage(store, peers(answers, missing), ownPending(), 3);
    const debits = () => store.read((sql) => readMeter(sql, meter, 99));
    const tickets = async () => (await debits()).map(({ ticket }) => ticket);
    return { store, usage, debits, tickets };
  }

  test('of fewer than t uses up no quota, however often they repeat it', async () => {
    const lie = { pending: ['!', '!', '!'], charged: [debit('x'), debit('x'), debit('x')] };
    const { usage, tickets } = await hearing([2, 2, 3].map((peer) => [peer, lie]));
    await usage.count(charge, AbortSignal.timeout(5_000));
    for (const peer of [2, 2, 3]) await usage.onCharged(peer, debit('y'));
    expect(await tickets()).toEqual([]);
    await usage.onCharged(4, debit('y'));
    expect(await tickets()).toEqual(['y']);
  });

  test('of t about a request in progress does', async () => {
    const { usage } = await hearing([2, 3, 4].map((k) => [k, { pending: ['!'], charged: [] }]));
    await refusal(usage.count(charge, AbortSignal.timeout(5_000)), 'refused');
  });

  test('is awaited where a linked member that is slow could complete it', async () => {
    const two = [2, 3].map((k) => [k, { pending: [], charged: [debit('x')] }]);
    const count = async (answers, missing, limit = 1) =>
      (await hearing(answers, missing)).usage.count(
        { ...charge, quota: { limit } },
        AbortSignal.timeout(5_000),
      );
    await refusal(count(two, 1), 'busy');
    await refusal(count([], 3), 'busy');
    await count(two, 1, 2);
    await count([], 2);
  });

  test('is read back as far as the limit, once after each new link', async () => {
    const source = await hearing([]);
    const debits = Array.from({ length: 700 }, (_, k) => debit(`ticket ${k}`, k + 1));
    await source.store.write((sql) => copyCharges(sql, debits));
    const skips = [];
    const { usage, store } = await hearing(async (question) => {
      skips.push(question.skip);
      const answer = await source.usage.answerMeter(question);
      return [2, 3, 4].map((k) => [k, answer]);
    });
    const count = () =>
      usage.count({ ...charge, quota: { limit: 700 } }, AbortSignal.timeout(5_000));
    await count();
    expect(await store.read((sql) => readMeter(sql, meter, 999))).toEqual(debits.toReversed());
    await count();
    usage.recount();
    await count();
    expect(skips).toEqual([0, 64, 564, 0, 0, 64, 564]);
  });

  test('of fewer than t ends no charge that t hold', async () => {
    const answers = [2, 3, 4, 5].map((k) => [
      k,
      { pending: [], charged: [k === 2 ? debit('x', 0, 0) : debit('x')] },
    ]);
    const { usage, debits } = await hearing(answers);
    await usage.count(charge, AbortSignal.timeout(5_000));
    expect(await debits()).toEqual([debit('x')]);
  });

  test('is filed once, in order of time', async () => {
    const { store, tickets } = await hearing([]);
    for (const debits of [[debit('c', 3)], [debit('a', 1), debit('c', 3)], [debit('b', 2)]])
      await store.write((sql) => copyCharges(sql, debits));
    expect(await tickets()).toEqual(['c', 'b', 'a']);
  });

  test('keeps no charge alive for longer than an honest one does', async () => {
    const { usage, debits } = await hearing([]);
    const honest = debit('x', 1, Date.now() + 60_000);
    for (const peer of [2, 3]) await usage.onCharged(peer, debit('x', Date.now()));
    await usage.onCharged(4, honest);
    expect(await debits()).toEqual([honest]);
  });

  test("is not needed for another replica's request in progress", async () => {
    const { store } = await hearing([]);
    const [here, there] = [0, 1].map(() => sharedPending(store, expect.unreachable));
    const usage = new Usage(store, peers([]), here, 3);
    const end = await there.add(meter, '!');
    await refusal(usage.count(charge, AbortSignal.timeout(5_000)), 'refused');
    end();
    await until(async () => (await here.tickets(meter)).length === 0);
    await usage.count(charge, AbortSignal.timeout(5_000));
  });
});

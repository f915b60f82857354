// What new members learn of enrolments and charges, from honest dealers and from others.

import { EventEmitter } from 'node:events';

import { describe, expect, onTestFinished, test } from 'vitest';

import { newWallet, refusal } from '../../sdk/test/support/credentials.js';
import { dealtBinding } from '../src/ceremony/dealt-bindings.js';
import { Handover } from '../src/ceremony/handover.js';
import { defaultDealers } from '../src/ceremony/numbering.js';
import { PeerRpc } from '../src/mesh/peer-rpc.js';
import { RECORDS } from '../src/records/messages.js';
import { listBound, readBindings } from '../src/store/enrolments.js';
import { copyCharges, readMeter } from '../src/store/meters.js';
import { resume } from '../src/store/pause.js';
import { rowKey } from '../src/store/row-key.js';
import { openStore } from '../src/store/store.js';
import { card, policy, requester, reshare } from './support/accounts.js';
import { durableCommittee, until } from './support/nodes.js';

test('a committee of newcomers alone knows which wallet an account has', async () => {
  const [phone, laptop] = [await newWallet(), await newWallet()];
  const old = await durableCommittee({ size: 2, credentials: [card], policy });
  await requester(old.file)(phone);
  const { file } = await reshare(old.file, old.nodes, [{ policy }, { policy }]);
  const request = requester(file);
  expect((await refusal(request(laptop), 'refused')).message).toMatch(/another wallet/);
  await request(phone);
  await request(laptop, 'Bob', { token: 'bob' });
});

/** Meshes whose channels deliver in the next turn. */
function meshes(size) {
  const all = Array.from({ length: size }, () => new EventEmitter());
  const channels = all.map((_, from) =>
    all.map((mesh, to) => ({
      peer: to + 1,
      clockOffset: 0,
      send: (...sent) => setImmediate(() => mesh.emit('message', channels[to][from], ...sent)),
    })),
  );
  for (const [k, mesh] of all.entries()) mesh.channel = (peer) => channels[k][peer - 1];
  const open = () =>
    all.forEach((mesh, k) => channels[k].forEach((it, to) => to !== k && mesh.emit('open', it)));
  return { all, open };
}

const LATER = Date.now() + 3_600_000;
const bind = (store, account, commitment, until = LATER) =>
  store.enrol({ account, commitment, until, now: 0 }, undefined);

/** Three dealers of a 2-of-3 committee, and a newcomer. `cheat` answers for the third. */
async function handOver(prepare, { holders = 2, cheat, deadline = LATER } = {}) {
  const stores = await Promise.all([1, 2, 3, 4].map(() => openStore()));
  onTestFinished(() => Promise.all(stores.map((store) => store.close())));
  await prepare(...stores);
  const { all, open } = meshes(4);
  const terms = { dealers: [1, 2, 3], threshold: 2, quorum: 3, holders, isMutual: true };
  const parties = all.map((mesh, k) =>
    cheat && k === 2
      ? new PeerRpc(
          mesh,
          RECORDS,
          { answer: async (question) => cheat(question) },
          expect.unreachable,
        )
      : new Handover(terms, {
          store: stores[k],
          mesh,
          self: k + 1,
          deadline,
          onFailure: expect.unreachable,
        }),
  );
  open();
  await parties[3].receive(new AbortController().signal);
  const binding = async (account) =>
    (await stores[3].read((sql) => readBindings(sql, [rowKey(account)], 0)))[0];
  return { stores, binding };
}

describe('a corrupt dealer', () => {
  test('can neither hide, invent, replace nor prolong a binding', async () => {
    const { binding } = await handOver(async (first, second, third) => {
      for (const account of ['hidden', 'replaced', 'prolonged'])
        for (const store of [first, second]) await bind(store, account, 'x');
      for (const account of ['invented', 'replaced']) await bind(third, account, 'y');
      await bind(third, 'prolonged', 'x', 8e15);
    });
    for (const account of ['hidden', 'replaced', 'prolonged'])
      expect(await binding(account)).toMatchObject({ commitment: 'x', expires: LATER });
    expect(await binding('invented')).toBeUndefined();
  });

  test('gets no second wallet in, where one honest dealer may be all that knows the first', async () => {
    const prepare = async (first, _, third) => {
      await bind(first, 'ada', 'x');
      await bind(third, 'ada', 'y');
    };
    const { stores } = await handOver(prepare, { holders: 1 });
    expect(await bind(stores[3], 'ada', 'y')).toBe(LATER);
  });

  test('cannot invent a charge, even by listing it twice', async () => {
    const debit = (ticket) => ({ meter: 'm', ticket, time: 1, expires: LATER });
    const prepare = (...stores) =>
      Promise.all(
        stores.slice(0, 2).map((it) => it.write((sql) => copyCharges(sql, [debit('a')]))),
      );
    const cheat = ({ type, after }) =>
      ({
        charges: after?.[0] ? [] : [{ meter: 'm', serial: 1, ticket: 'b' }],
        debits: [debit('b'), debit('b')],
      })[type] ?? [];
    const { stores } = await handOver(prepare, { cheat });
    expect(await stores[3].read((sql) => readMeter(sql, 'm', 9))).toEqual([debit('a')]);
  });

  test.each([
    ['nonsense', () => ({ no: 'list' }), /issuer 3 did not hand over/],
    ['too long a page', () => Array(501).fill('k'), /issuer 3 did not hand over/],
    ['pages without end', ({ type }) => (type === 'bound' ? ['k'] : []), /ended before/],
  ])('that answers with %s fails the ceremony', async (_, cheat, message) => {
    const attempt = handOver(() => undefined, { cheat, deadline: Date.now() + 3_000 });
    expect((await refusal(attempt, 'ceremony-failed')).message).toMatch(message);
  });
});

test.each([
  // What the dealers report, this member's own, the holders, and what it ends with.
  ['xy', 'y', 1, '?'],
  ['xxxy', 'y', 1, 'x'],
  ['xxy', 'y', 2, 'x'],
  ['??y', '', 2, '?'],
  ['?x', '', 2, 'x'],
  ['?xy', '', 2, '?'],
  ['?xxx', '?', 1, 'x'],
  ['y', 'x', 2, 'x'],
])('reports %s to a member that holds "%s", with %i holders, leave %s', (...row) => {
  const [reports, own, holders, expected] = row;
  const binding = (letter) => ({
    account: 'a',
    commitment: letter === '?' ? 'disputed' : letter,
    expires: LATER,
    ended: false,
  });
  const held = own ? binding(own) : undefined;
  const quorums = { quorum: 3, holders, isIndispensable: false };
  expect(dealtBinding([...reports].map(binding), held, quorums) ?? held).toEqual(binding(expected));
  if (held)
    expect(
      dealtBinding([binding('z')], held, { ...quorums, isIndispensable: true }),
    ).toBeUndefined();
});

test.each([
  [2, 3, 2],
  [2, 4, 3],
  [2, 5, 4],
  [3, 5, 4],
  [3, 4, 3],
])('when all of %i of %i leave, %i deal by default', async (threshold, size, count) => {
  const issuers = Array.from({ length: size }, (_, k) => ({ identity: `${k}`.repeat(128) }));
  expect(await defaultDealers({ threshold, issuers }, [])).toHaveLength(count);
});

test('a member that is repaired learns the enrolments that it lacks', async () => {
  const { nodes, file } = await durableCommittee({ size: 3, credentials: [card], policy });
  await requester(file)(await newWallet());
  const bound = async (store) => store.read((sql) => listBound(sql, '', 9));
  await nodes[2].stop();
  await nodes[2].store((store) => store.write((sql) => sql('DELETE FROM issuer_enrolments')));
  await nodes[2].start();
  await reshare(file, nodes.slice(0, 2), nodes);
  await nodes[2].stop();
  expect(await nodes[2].store(bound)).toEqual([rowKey('ada')]);
});

test('every page is handed over, and a dealer binds nobody from the first on', async () => {
  const accounts = Array.from({ length: 1_001 }, (_, k) => `account ${k}`);
  const { stores } = await handOver(async (first, second) => {
    for (const account of accounts) for (const it of [first, second]) await bind(it, account, 'x');
  });
  expect(await stores[3].read((sql) => listBound(sql, '', 2_000))).toHaveLength(accounts.length);
  expect(await bind(stores[0], 'late', 'x')).toEqual({ cause: 'paused' });
  await stores[0].write(resume);
  expect(await bind(stores[0], 'late', 'x')).toBeUndefined();
});

test('a member that lets a question time out is not waited for until it answers again', async () => {
  const { all, open } = meshes(2);
  let answer = () => new Promise(() => undefined);
  const [asking] = all.map(
    (mesh) => new PeerRpc(mesh, RECORDS, { answer: () => answer() }, expect.unreachable),
  );
  open();
  const [question, channel] = [{ type: 'bound', after: '' }, all[0].channel(2)];
  expect(await asking.ask(channel, question, 1)).toBeUndefined();
  answer = async () => ['k'];
  expect(await asking.askAll(question)).toEqual([]);
  expect(asking.countMissing([])).toBe(1);
  // The answer comes too late for its question.
  await until(async () => (await asking.askAll(question)).length > 0);
});

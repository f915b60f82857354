import { Committee } from '@quorate/sdk';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { memoryCommittee } from '../../../packages/issuer/test/support/nodes.js';
import { connect } from '../src/issuance/connect.js';

const card = { type: 'card', attributes: { name: 'string' } };
const KEY = 'quorate-committee';

let items: Map<string, string>;
beforeEach(() => {
  items = new Map();
  vi.stubGlobal('localStorage', {
    getItem: items.get.bind(items),
    setItem: items.set.bind(items),
    removeItem: items.delete.bind(items),
  });
});
afterEach(() => void (vi.unstubAllGlobals(), vi.restoreAllMocks()));

async function start() {
  const { nodes, file } = await memoryCommittee(2, { credentials: [card] });
  const all = async (act) => (await Promise.all(nodes.map(({ issuer }) => act(issuer))))[0];
  return { all, file: JSON.parse(JSON.stringify(file)) };
}

/** The epochs of the files that a page load starts from, and the one that it reaches. */
async function load(file, signsIn = true) {
  const spy = vi.spyOn(Committee, 'connect').mockClear();
  const committee = await connect(file, signsIn, {});
  committee.close();
  return { from: spy.mock.calls.map(([{ epoch }]) => epoch), to: committee.file.epoch };
}

test('a page goes on from the last refresh that it saw, but not from a change of types', async () => {
  const { all, file } = await start();
  await all((issuer) => issuer.refresh());
  await all((issuer) => issuer.refresh());
  expect(await load(file)).toEqual({ from: [1], to: 3 });
  expect(await load(file)).toEqual({ from: [3], to: 3 });

  const credentials = [{ ...card, version: 2, attributes: { name: 'string', age: 'integer' } }];
  const changed = await all((issuer) => issuer.reshare({ credentials }));
  expect(await load(file)).toEqual({ from: [3], to: 4 });
  expect(await load(file)).toEqual({ from: [3], to: 4 });
  expect(await load(changed)).toEqual({ from: [4], to: 4 });
  items.set(KEY, JSON.stringify(changed));
  expect(await load(file)).toEqual({ from: [1], to: 4 });
});

test('without a sign-in, issuers cannot tell a page that has been here before', async () => {
  const { all, file } = await start();
  await all((issuer) => issuer.refresh());
  for (const signsIn of [false, true, false])
    expect(await load(file, signsIn)).toEqual({ from: [1], to: 2 });
});

test('what someone else put into storage is passed over', async () => {
  const [{ file }, other] = [await start(), await start()];
  for (const text of ['{', 'null', JSON.stringify(await other.all((issuer) => issuer.refresh()))]) {
    items.set(KEY, text);
    expect(await load(file)).toEqual({ from: [1], to: 1 });
  }
  items.set(KEY, JSON.stringify({ ...file, epoch: 9 }));
  expect(await load(file)).toEqual({ from: [9, 1], to: 1 });
  expect(items.size).toBe(0);
});
